#!/bin/sh
# Runs pytest under the first Python that has what the tests need.
for python in ${BREAKEVEN_PYTHON:-python3 /usr/bin/python3}; do
  if "$python" -c 'import jinja2, lxml, matplotlib, numpy, pytest, sklearn' 2>/dev/null; then
    exec "$python" -m pytest -q -rs -p no:cacheprovider "$@"
  fi
done
echo "no Python with pytest, scikit-learn, lxml, matplotlib and Jinja2 was found" >&2
exit 1
