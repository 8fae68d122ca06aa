# Runs at each build. SOURCE is rewritten only if the commit or the dirty flag has changed.
set(COMMIT "")
set(DIRTY false)
if(EXISTS "${CHECKOUT}/.git")
  execute_process(COMMAND git -C "${CHECKOUT}" rev-parse --verify --quiet HEAD
                  OUTPUT_VARIABLE COMMIT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  execute_process(COMMAND git -C "${CHECKOUT}" --no-optional-locks status --porcelain --untracked-files=no
                  OUTPUT_VARIABLE changes ERROR_QUIET)
  if(NOT changes STREQUAL "")
    set(DIRTY true)
  endif()
endif()
configure_file("${DRAFT}" "${SOURCE}" @ONLY)
