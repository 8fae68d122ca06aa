#include "datasets/catalogue/recipes.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <map>

namespace breakeven::datasets {
namespace {

/// One commit of a repository on GitHub.
struct Commit {
  std::string owner;
  std::string name;
  std::string hash;

  Piece file(const std::string& folder, const std::string& file, const std::string& to_folder = "") const {
    return {fmt::format("https://raw.githubusercontent.com/{}/{}/{}/{}{}", owner, name, hash, folder, file), "",
            to_folder + file};
  }

  Piece unpacked(const std::string& from, const std::string& to) const {
    return {fmt::format("https://codeload.github.com/{}/{}/tar.gz/{}", owner, name, hash),
            fmt::format("{}-{}/{}", name, hash, from), to};
  }
};

std::vector<Recipe> wikispeedia() {
  const std::string snap = "https://snap.stanford.edu/data/wikispeedia/wikispeedia_";
  const Commit copy{"angelpras", "epfl_ADA_project", "3a7c47d32f65ba721582688927232d5cbf9038c2"};
  Recipe published{{snap + "articles_plaintext.tar.gz", "plaintext_articles/", "plaintext_articles/"}};
  Recipe copied{copy.unpacked("data/plaintext_articles/", "plaintext_articles/")};
  for (const std::string table : {"articles.tsv", "categories.tsv", "links.tsv"}) {
    published.push_back({snap + "paths-and-graph.tar.gz", "wikispeedia_paths-and-graph/" + table, table});
    copied.push_back(copy.unpacked("data/wikispeedia_paths-and-graph 2/" + table, table));
  }
  return {published, copied};
}

std::vector<Recipe> bbc_news() {
  const Recipe published{{"http://mlg.ucd.ie/files/datasets/bbc-fulltext.zip", "bbc/", ""}};
  const Commit copy{"suraj-deshmukh", "BBC-Dataset-News-Classification", "e337a35e552c65d996343f80e6403afad9367b3c"};
  Recipe copied;
  for (const std::string topic : {"business/", "entertainment/", "politics/", "sport/", "tech/"})
    copied.push_back(copy.unpacked("dataset/data_files/" + topic, topic));
  return {published, copied};
}

Recipe chinese_laws() {
  const Commit laws{"LawRefBook", "Laws", "2f4c5c23716267af9dbebbbbd6cbbf732b101981"};
  Recipe recipe;
  for (const char* branch : {"刑法/", "宪法/", "宪法相关法/", "民法典/", "民法商法/", "社会法/", "经济法/", "行政法/",
                             "行政法规/", "诉讼与非诉讼程序法/"}) {
    recipe.push_back(laws.unpacked(branch, branch));
  }
  return recipe;
}

Recipe chinese_wordlists() {
  const Commit friso{"lionsoul2014", "friso", "b1808a4716dd07948154f3c8239ed34372dd0446"};
  const Commit ik{"infinilabs", "analysis-ik", "6d2d70fd1a237cbf75cde254e8e4d6319b81266c"};
  const Commit jieba{"fxsjy", "jieba", "67fa2e36e72f69d9134b8a1037b83fbb070b9775"};
  return {friso.file("vendors/dict/UTF-8/", "lex-main.lex", "friso/"), ik.file("config/", "main.dic", "ik/"),
          jieba.file("extra_dict/", "dict.txt.small", "jieba/")};
}

std::vector<Recipe> cldr() {
  const std::string package =
      "https://deb.debian.org/debian/pool/main/u/unicode-cldr-core/unicode-cldr-core_41-0.1_all.deb";
  Recipe published;
  Recipe packaged;
  for (const std::string folder : {"annotations/", "main/", "subdivisions/"}) {
    published.push_back({"https://unicode.org/Public/cldr/41/core.zip", "common/" + folder, folder});
    packaged.push_back({package, "usr/share/unicode/cldr/common/" + folder, folder});
  }
  return {packaged, published};
}

Recipe icwb2_pku() {
  const Commit bakeoff{"yuikns", "icwb2-data", "873a51fa6234c644126d2f2c5c603a97809d2e49"};
  Recipe recipe;
  for (const std::string file : {"testing/pku_test", "gold/pku_test_gold", "gold/pku_training_words"}) {
    for (const char* ending : {".txt", ".utf8"}) recipe.push_back(bakeoff.file("", file + ending));
  }
  return recipe;
}

Recipe wikipedia_samples() {
  const Commit gensim{"piskvorky", "gensim", "37f90ec121eb7cd401448a947e80953e0c53ccdc"};
  const Commit dumpster{"spencermountain", "dumpster-dive", "6b039856bd31943fc04bb826982667a87cae5e4b"};
  const Commit mwbzutils{"wikimedia", "operations-dumps-mwbzutils", "ce7bbd8c131696ca1044af9a1929f2793b5c80d5"};
  const Commit wp2txt{"yohasebe", "wp2txt", "ad8949a2dd19f1a80c9a589b06e7c3725fb618cb"};
  const std::string samples = "gensim/test/test_data/";
  const std::string tests = "xmldumps-backup/mwbzutils/tests/";
  const std::string recompressed = tests + "output_expected/recompressxml/";
  return {gensim.file(samples, "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"),
          gensim.file(samples, "bgwiki-latest-pages-articles-shortened.xml.bz2"),
          dumpster.file("tests/", "smallwiki-latest-pages-articles.xml"),
          mwbzutils.file(tests + "input/", "sample-pages-articles.xml.bz2"),
          mwbzutils.file(recompressed, "pages-articles-p2566p2583.multistream.xml.bz2"),
          mwbzutils.file(recompressed, "pages-articles-p2566p2583.multistream-index.xml.bz2"),
          wp2txt.file("data/", "testdata_ja.bz2")};
}

Recipe xml_shapes() {
  const Commit dblp{"samujjwaal", "dblp-mapreduce", "7f6f9dc405924aa5b54a5d4c8c6e9c1fcb125653"};
  const Commit osm{"udacity", "CppND-Route-Planning-Project", "7503ce8e897a06aa7f73cf63a8a9010eb3f1bfd8"};
  const Commit svg{"matthias-springer", "ecoop2015-cop-workshop", "71fa72a1b673f66048e7e1a9feb0a1b803782b99"};
  const Commit policy{"SwiftOnSecurity", "OrgKit", "626089e5cce2bc177d4438f114cb92d6489ad753"};
  const Commit xbrl{"greedo", "python-xbrl", "a1c35cf0bc091693fef243cc048fa34a9fe7373c"};
  return {
      dblp.file("src/main/resources/", "dblp_demo.xml", "dblp/"),
      dblp.file("src/main/resources/", "dblp.dtd", "dblp/"),
      osm.file("", "map.osm", "osm/"),
      svg.file("", "Ghostscript_Tiger.svg", "svg/"),
      policy.file("GroupPolicy/PolicyBackups/%7BADC53FDB-EEC8-4C65-B2E8-67160BB7D022%7D/", "gpreport.xml", "utf16/"),
      xbrl.file("tests/", "goog-20131231.xml", "xbrl/")};
}

}  // namespace

std::vector<Recipe> recipes_of(const std::string& set) {
  const std::map<std::string, std::vector<Recipe>> recipes{
      {"wikispeedia", wikispeedia()},     {"bbc-news", bbc_news()},
      {"chinese-laws", {chinese_laws()}}, {"chinese-wordlists", {chinese_wordlists()}},
      {"icwb2-pku", {icwb2_pku()}},       {"wikipedia-dumps", {wikipedia_samples()}},
      {"xml-shapes", {xml_shapes()}},     {"cldr", cldr()}};
  return recipes.at(set);
}

bool is_clutter(const std::string& file) {
  const std::string name = std::filesystem::path(file).filename();
  return name.starts_with('.') || name == "_index.md";
}

}  // namespace breakeven::datasets
