// Prints a sample of each generator's data. .ci/aarch64 compares what it prints on two kinds of processor.
#include <iostream>

#include "datasets/generate/chinese.hpp"
#include "datasets/generate/news.hpp"
#include "datasets/generate/topics.hpp"
#include "datasets/generate/xml_documents.hpp"

using namespace breakeven;
using namespace breakeven::datasets;

int main() {
  const CounterRandom random(1);
  std::string text;

  for (const double exponent : {0.0, 0.7, 1.0, 2.3}) {
    const Zipf zipf(1'000'000, exponent, random);
    for (std::uint64_t draw = 0; draw < 50'000; ++draw) text += std::to_string(zipf(draw)) + "\n";
  }

  const News news({.vocabulary = 100'000, .length = 500, .skewed = true}, random);
  const Topics topics(300, 20'000, random);
  for (std::uint64_t document = 0; document < 300; ++document) {
    news.append(document, text);
    topics.append(document, text);
    text += std::to_string(topics.link(document, 0)) + "\n";
  }

  const Names words = split(chinese_words(5000, random), '\n');
  ChineseProse({words.begin(), words.end()}, random).append(0, 200'000, text);

  for (const XmlShape shape : {XmlShape::mediawiki, XmlShape::attributes, XmlShape::sections})
    text += join(generate_xml(shape, 200'000, 2000, random), "");

  std::cout << text;
}
