#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "datasets/corpus_arguments.hpp"
#include "datasets/formats/links.hpp"
#include "datasets/io/input.hpp"
#include "datasets/io/unicode.hpp"
#include "harness/os/files.hpp"
#include "harness/os/overwriting.hpp"
#include "harness/os/size_on_disk.hpp"
#include "harness/sweep/channel.hpp"
#include "harness/tool/flags.hpp"
#include "harness/tool/job_progress.hpp"
#include "harness/tool/notes.hpp"
#include "impls/segment/compiler.hpp"
#include "impls/ssi/core/link_pairs.hpp"
#include "impls/ssi/evaluate.hpp"
#include "impls/ssi/files/model_file.hpp"
#include "impls/ssi/fit.hpp"
#include "impls/ssi/tool/command.hpp"

namespace breakeven::ssi {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_queries = 5000;

/// Where an interrupted training puts its best epoch: in `model` if that loses nothing, and otherwise under a free name
/// beside it, such as wiki.interrupted.safetensors.
fs::path path_for_interrupted(const fs::path& model) {
  if (!fs::is_regular_file(model) || fs::is_empty(model) || is_standard_output(model)) return model;
  for (int copy = 1;; ++copy) {
    const std::string number = copy == 1 ? "" : fmt::format("-{}", copy);
    fs::path path = model;
    path.replace_extension(".interrupted" + number + model.extension().string());
    if (!fs::exists(fs::symlink_status(path))) return path;
  }
}

class Train final : public Command {
 public:
  Usage usage() override {
    Usage usage{"train", "Learn from a corpus and its links",
                "breakeven ssi train articles/ --links links.tsv --model wiki.safetensors\n"
                "  breakeven ssi train enwiki-pages-articles.xml.bz2 --model wiki.safetensors",
                corpus_.options()};
    usage.options.insert(
        usage.options.end(),
        {{"--links", &links_,
          "Two names of documents on each line: a source and a target (default: a MediaWiki export's own)", "FILE"},
         {"--link-columns", &link_columns_, "Their columns, by name or number, if these cannot be told",
          "SOURCE,TARGET"},
         {"--model", &model_, "The safetensors file to write", "FILE", true},
         {"--holdout", &holdout_, "The share of the links that is kept back for evaluate", "F"},
         {"--seed", &seed_, "Seeds the split, the start and the triples", "N"},
         {"--epochs", &epochs_, "Stop after this many epochs of 10,000 triples, if not sooner", "N"},
         {"--words", &words_, "How many of the commonest terms the model has", "N"},
         {"--dimensions", &dimensions_, "The length of a semantic vector", "N"},
         {"--rate", &rate_, "The learning rate at the start", "F"}});
    usage.is_tool = true;
    engine_.add_to(usage.options);
    return usage;
  }

  int run() override {
    const Options options{.backend = engine_.given_backend(),
                          .method = engine_.method<Method>(),
                          .threads = engine_.threads(),
                          .seed = parse_count("--seed", seed_, 0, 0x1p53),
                          .dimensions = parse_count("--dimensions", dimensions_, 1, 4096),
                          .rate = static_cast<float>(parse_real("--rate", rate_, 1e-9, 1e3)),
                          .bias = false};
    engine_.apply_to_input();
    const std::size_t epochs = parse_count("--epochs", epochs_, 1, 1e9);
    Background context(options.threads);
    context.start([this] { engine_.choose_backend(); });
    StoredModel stored = load(options);
    context.wait();
    if (options.backend == Backend::cuda) use_gpu(engine_.device());
    catch_interrupts();
    const Fit result =
        fit(stored.index, stored.links.kept, options, epochs, [this](const Epoch& epoch) { return report(epoch); });
    const std::string path = signal_ == 0 ? model_ : path_for_interrupted(model_).string();
    write_model(path, stored);
    if (path != model_) tell({fmt::format("training was interrupted, so {} is left as it was", model_)});

    std::FILE* const summary = is_standard_output(path) ? stderr : stdout;
    fmt::print(summary, "{} documents, {} words, {} links; ", stored.names.size(), stored.index.documents.terms(),
               stored.links.kept.size() + stored.links.held_out.size());
    fmt::print(summary, "{}: {}\n",
               result.best_epoch > 0 ? fmt::format("kept epoch {} of {}", result.best_epoch, result.epochs)
                                     : "nothing learnt beat the cosine, so it stands alone",
               path);
    if (!stored.links.held_out.empty()) {
      const auto [ours, cosine] = held_out_errors(stored.index, stored.links.held_out, stored.seed, options.threads);
      fmt::print(summary, "held-out error {:.2f}%, cosine {:.2f}%\n", 100 * ours, 100 * cosine);
    }
    return signal_ == 0 ? exit_code::done : exit_code::signal_base + signal_;
  }

 private:
  /// Returns false after Ctrl-C.
  bool report(const Epoch& epoch) try {
    fmt::print(stderr, "epoch {}: validation error {:.2f}%; the learnt score alone {:.2f}%, cosine {:.2f}%\n",
               epoch.number, 100 * epoch.error, 100 * epoch.learnt_error, 100 * epoch.cosine_error);
    if (epoch.restart_rate > 0)
      tell({fmt::format("training diverged, and starts again at a rate of {:.3g}", epoch.restart_rate)});
    throw_if_interrupted();
    return true;
  } catch (const Interrupted& interrupt) {
    signal_ = interrupt.signal;
    return false;
  }

  Documents vectorise(const tfidf::Options& options, const datasets::CorpusArguments::Reading& reading) try {
    const auto engine = tfidf::make_engine(options);
    Background worker(options.threads);
    corpus_.read(worker, reading, [&](const datasets::Batch& batch) {
      engine->add({batch.text.data(), batch.offsets.data(), batch.documents()});
    });
    return with_unit_rows(std::move(engine->finish()));
  } catch (const tfidf::DocumentError& error) {
    throw corpus_.refusal_of(error.document, error.cause);
  }

  StoredModel load(const Options& options) {
    const double holdout = parse_real("--holdout", holdout_, 0, 0.9);
    tfidf::Options vectors = vector_options(parse_count("--words", words_, 1, 1e8), options.threads);
    corpus_.refuse_output(model_, {links_});
    if (model_.empty() || fs::is_directory(model_)) throw InputError("--model needs the name of a file");
    { const AtomicFile trial(model_); }  // better to fail now than after training
    const datasets::DocumentFormat format = corpus_.format();
    Names notes;
    std::optional<datasets::TextReader> link_text;
    std::optional<datasets::WikiLinks> wiki_links;
    if (!links_.empty())
      link_text.emplace(datasets::open_text(links_, format.encoding, notes));
    else if (format.splits_files() || !link_columns_.empty())
      throw InputError("--lines, --column and --link-columns need --links");
    else
      wiki_links.emplace(options.threads);
    datasets::IdColumns id_columns;
    const JobProgress progress([this] { return size_on_disk(corpus_.paths()); });
    vectors.dictionary = corpus_.load_dictionary<segment::Compiler>();
    StoredModel stored{.index = {vectorise(vectors, {.threads = options.threads,
                                                     .id_columns = &id_columns,
                                                     .wiki_links = wiki_links ? &*wiki_links : nullptr})},
                       .names = corpus_.names().list(),
                       .seed = options.seed,
                       .dictionary = std::string(vectors.dictionary ? vectors.dictionary->lines() : "")};
    if (stored.names.size() < 3 || stored.index.documents.entries() == 0) {
      throw InputError(
          fmt::format("training needs three documents whose words differ; the corpus has {} with {} terms{}",
                      stored.names.size(), stored.index.documents.terms(),
                      stored.names.size() == 1 ? "; --lines or --column split a file into many" : ""));
    }
    const std::vector<Link> links =
        wiki_links ? links_of(wiki_links->pairs(stored.names.size()))
                   : links_of(datasets::read_links(std::move(*link_text),
                                                   {stored.names, format, id_columns, link_columns_}, notes));
    tell(notes);
    stored.links = hold_out(links, holdout, options.seed);
    const std::size_t usable = stored.links.kept.size() + stored.links.held_out.size();
    if (usable == 0)
      throw InputError(fmt::format("{}: no link joins two documents, which have names such as '{}'",
                                   wiki_links ? corpus_.paths().front() : links_, stored.names.front()));
    if (usable < links.size())
      tell({fmt::format("{}: skipped repeated links, and links of a document to itself: {}", links_,
                        links.size() - usable)});
    if (holdout > 0 && stored.links.held_out.empty())
      tell({"no link was held out, so evaluate will have nothing to judge"});
    return stored;
  }

  datasets::CorpusArguments corpus_;
  std::string links_;
  std::string link_columns_;
  std::string model_;
  std::string holdout_ = "0.1";
  std::string seed_ = "1";
  std::string epochs_ = "10000";
  std::string words_ = "30000";
  std::string dimensions_ = "200";
  std::string rate_ = "0.02";
  int signal_ = 0;
  // Never cuda unasked: omp gives the same model every time.
  EngineFlags engine_{
      {.variants = {method_names.begin(), method_names.end()}, .variants_help = "tuned, paper or paper-relaxed"}};
};

class Search final : public Command {
 public:
  Usage usage() override {
    return {"search",
            "Print the best documents for a query: rank, document and score",
            "breakeven ssi search --model wiki.safetensors \"volcanic islands\" --top 5",
            {{"query", &words_, "Any text", "QUERY"},
             {"--model", &model_, "What train wrote", "FILE", true},
             {"--queries", &queries_, "Answer each line of this file, or of -, and print its number first", "FILE"},
             {"--encoding", &encoding_, "The encoding of that file (default: UTF-8)", "NAME"},
             {"--top", &top_, "How many documents", "K"},
             threads_option(threads_)}};
  }

  int run() override {
    const std::size_t top = parse_count("--top", top_, 1, 0x1p32);
    if (words_.empty() == queries_.empty()) throw InputError("give either a query, or --queries FILE");
    if (words_ == Names{"-"}) throw InputError("to read queries from standard input, give --queries -");
    if (datasets::first_invalid_utf8(join(words_, " ")) != std::string::npos)
      throw InputError("the query is not UTF-8");
    Names notes;
    std::optional<datasets::TextReader> queries;
    if (!queries_.empty())
      queries.emplace(datasets::open_text(queries_, {.name = encoding_, .replace_flag = ""}, notes));
    StoredModel stored = read_model(model_);
    if (!stored.dictionary.empty())
      stored.index.dictionary = datasets::load_dictionary({{model_, stored.dictionary, true}}, segment::Compiler());
    Searcher searcher(stored.index, parse_threads(threads_));
    const auto answer = [&](std::string_view query, const std::string& prefix) {
      const std::vector<Hit> hits = searcher.search(query, top);
      for (std::size_t rank = 0; const Hit hit : hits)
        fmt::print("{}{}\t{}\t{:.6g}\n", prefix, ++rank, stored.names[hit.document], hit.score);
      return !hits.empty();
    };
    constexpr const char* unanswered = "no word that the model knows and that tells documents apart";
    if (!queries && !answer(join(words_, " "), "")) notes.push_back(fmt::format("the query has {}", unanswered));
    if (const std::size_t count = queries ? answer_lines(*queries, answer) : 0; count > 0)
      notes.push_back(fmt::format("queries with {}: {}", unanswered, count));
    tell(notes);
    return exit_code::done;
  }

 private:
  /// Answers each line as soon as it has come, for a program that waits at the other end of a pipe. Returns how many
  /// got no answer, blank ones aside.
  template <class Answer>
  static std::size_t answer_lines(datasets::TextReader& reader, const Answer& answer) {
    std::size_t number = 0;
    std::size_t unanswered = 0;
    std::string line;
    const auto finish_line = [&] {
      const bool is_blank = line.find_first_not_of(" \t") == std::string::npos;
      if (!answer(line, fmt::format("{}\t", ++number)) && !is_blank) ++unanswered;
      line.clear();
    };
    for (std::string_view text = reader.next(); !text.empty(); text = reader.next()) {
      while (!text.empty()) {
        const bool is_whole = contains(text, '\n');
        line += datasets::take_line(text);
        if (is_whole) finish_line();
      }
      std::fflush(stdout);
    }
    if (!line.empty()) finish_line();
    return unanswered;
  }

  Names words_;
  std::string model_;
  std::string queries_;
  std::string encoding_;
  std::string top_ = "10";
  std::string threads_;
};

class Evaluate final : public Command {
 public:
  Usage usage() override {
    return {"evaluate",
            "Judge a model on its held-out links, beside plain cosine",
            "breakeven ssi evaluate --model wiki.safetensors --json",
            {{"--model", &model_, "What train wrote", "FILE", true},
             {"--json", &json_, "Print JSON"},
             threads_option(threads_)}};
  }

  int run() override {
    const int threads = parse_threads(threads_);
    const StoredModel stored = read_model(model_);
    if (stored.links.held_out.empty())
      throw InputError(model_ + ": it has no held-out links; train with a larger --holdout");
    const auto [error, cosine_error] = held_out_errors(stored.index, stored.links.held_out, stored.seed, threads);
    const Rankings rankings = rank_held_out(stored.index, stored.links, most_queries, threads);
    nlohmann::ordered_json report = {{"held_out_links", stored.links.held_out.size()},
                                     {"queries", rankings.queries},
                                     {"learnt_weight", stored.index.learnt_weight}};
    if (!json_)
      fmt::print("{} held-out links, {} queries\n{:8}{:>8}{:>8}{:>11}\n", stored.links.held_out.size(),
                 rankings.queries, "", "error", "MAP", "recall@10");
    for (const auto& [name, share, ranking] :
         {std::tuple("ssi", error, rankings.blended), {"cosine", cosine_error, rankings.cosine}}) {
      report[name] = {
          {"error", share}, {"map", ranking.mean_average_precision}, {"recall_at_10", ranking.recall_at_10}};
      if (!json_)
        fmt::print("{:8}{:>7.2f}%{:>8.3f}{:>11.3f}\n", name, 100 * share, ranking.mean_average_precision,
                   ranking.recall_at_10);
    }
    if (json_) fmt::print("{}\n", report.dump(2));
    return exit_code::done;
  }

 private:
  std::string model_;
  bool json_ = false;
  std::string threads_;
};

class SsiTool final : public Command {
 public:
  Usage usage() override {
    return {.name = "ssi",
            .summary = "Learn a semantic index from linked documents, search it and judge it",
            .example = "breakeven ssi train articles/ --links links.tsv --model model.safetensors",
            .subcommands = {&train_, &search_, &evaluate_}};
  }

  int run() override { throw InputError("ssi needs one of train, search and evaluate; see 'breakeven ssi --help'"); }

 private:
  Train train_;
  Search search_;
  Evaluate evaluate_;
};

}  // namespace

std::unique_ptr<Command> make_tool() { return std::make_unique<SsiTool>(); }

}  // namespace breakeven::ssi
