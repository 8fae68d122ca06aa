// A caller's allocator, under each of the five libraries.
#include "harness/runtime/allocator.hpp"

#include <chrono>
#include <thread>

#include "harness/runtime/cuda.hpp"
#include "impls/recode/recode.hpp"
#include "impls/segment/segment.hpp"
#include "impls/tfidf/similar.hpp"
#include "impls/tfidf/tfidf.hpp"
#include "impls/xml/xml.hpp"
#include "tests/impls/ssi/properties.hpp"
#include "tests/simulated_gpu.hpp"
#include "tests/support.hpp"

namespace breakeven {
namespace {

/// Counts what it lends, and is as awkward as a pool may be: its memory is dirty, aligned to only 8 bytes, and still
/// being written on another stream.
class CountingAllocator final : public DeviceAllocator {
 public:
  void* allocate(std::size_t bytes) override {
    const std::lock_guard lock(mutex_);
    void* memory = nullptr;
    check_cuda(cudaMalloc(&memory, skew + bytes), "the test's allocation");
    check_cuda(cudaMemsetAsync(memory, 0xa5, skew + bytes, stream_.get()), "dirtying memory");
    ++allocations;
    return lent.emplace(static_cast<std::byte*>(memory) + skew, bytes).first->first;
  }

  void deallocate(void* memory, std::size_t bytes) noexcept override {
    const std::lock_guard lock(mutex_);
    const auto loan = lent.find(memory);
    if (loan == lent.end() || loan->second != bytes || !may_take_back()) {
      ++wrong_returns;
      return;
    }
    lent.erase(loan);
    cudaFree(static_cast<std::byte*>(memory) - skew);
  }

  std::optional<std::size_t> available_bytes() override { return available; }

  std::size_t allocations = 0;
  std::size_t wrong_returns = 0;
  std::map<void*, std::size_t> lent;
  std::optional<std::size_t> available;
  std::function<bool()> may_take_back = [] { return true; };

 private:
  static constexpr std::size_t skew = 8;
  std::mutex mutex_;
  Stream stream_;
};

struct WithCountingAllocator {
  WithCountingAllocator() { set_device_allocator(counting); }
  WithCountingAllocator(const WithCountingAllocator&) = delete;
  WithCountingAllocator& operator=(const WithCountingAllocator&) = delete;
  ~WithCountingAllocator() { set_device_allocator(nullptr); }

  /// Checks that `work` takes GPU memory, that it takes all of that from the allocator, and that it returns all.
  void takes_all_from_it(const std::function<void()>& work) const {
    counting->allocations = 0;
    const std::size_t before = testing::calls_of_cuda_malloc();
    work();
    BOOST_TEST(counting->allocations > 0U);
    BOOST_TEST(testing::calls_of_cuda_malloc() - before == counting->allocations);
    BOOST_TEST(counting->lent.empty());
    BOOST_TEST(counting->wrong_returns == 0U);
  }

  std::shared_ptr<CountingAllocator> counting = std::make_shared<CountingAllocator>();
};

tfidf::CorpusBuffer pets(std::size_t copies) {
  tfidf::CorpusBuffer corpus;
  for (std::size_t copy = 0; copy < copies; ++copy) {
    for (const char* document : {"cat dog", "dog fish", "bird"}) corpus.add(document);
  }
  return corpus;
}

/// The terms are bird, cat, dog and fish.
void has_the_pets_columns(const tfidf::Matrix& matrix, std::size_t copies) {
  std::vector<std::uint32_t> columns;
  for (std::size_t copy = 0; copy < copies; ++copy) columns.insert(columns.end(), {1, 2, 2, 3, 0});
  BOOST_TEST(std::ranges::equal(matrix.columns, columns));
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(device_allocators, WithCountingAllocator)

BOOST_AUTO_TEST_CASE(recode_takes_all_from_it) {
  for (const recode::Method method : {recode::Method::paper, recode::Method::tuned}) {
    takes_all_from_it([&] {
      const std::vector<std::uint32_t> map{7, 5, 9};
      std::vector<std::uint32_t> column{2, 0, 1, 2};
      const auto engine = recode::make_engine({.backend = Backend::cuda, .method = method});
      engine->set_map(map);
      engine->recode({column.data(), column.size()}, {column.data(), column.size()});
      BOOST_TEST(column == std::vector<std::uint32_t>({9, 7, 5, 9}));
    });
  }
}

BOOST_AUTO_TEST_CASE(tfidf_takes_all_from_it) {
  for (const auto method : {tfidf::Method::paper_atomic, tfidf::Method::paper_nonatomic, tfidf::Method::tuned}) {
    takes_all_from_it([&] {
      const auto engine = tfidf::make_engine({.backend = Backend::cuda, .method = method});
      const tfidf::Matrix& matrix = engine->vectorise(pets(1).view());
      has_the_pets_columns(matrix, 1);
      const tfidf::Neighbours neighbours = tfidf::find_similar(matrix, 2, Backend::cuda);
      BOOST_TEST(neighbours.counts == std::vector<std::uint32_t>({1, 1, 0}));
    });
  }
}

BOOST_AUTO_TEST_CASE(ssi_takes_all_from_it) {
  for (const ssi::Method method : {ssi::Method::paper, ssi::Method::tuned})
    takes_all_from_it(
        [&] { ssi::check_gradient({.backend = Backend::cuda, .method = method, .cuda = {.half = false}}); });
  // The default has buffers of its own for its halves, which are too coarse for that check.
  takes_all_from_it([] { ssi::check_odd_corpora({.backend = Backend::cuda}, 400, 3, 2e-3); });
}

BOOST_AUTO_TEST_CASE(segment_takes_all_from_it) {
  const segment::Dictionary dictionary({"中国", "中国人", "人民"});
  const std::string_view text = "中国人民，中国";
  const auto check = [&](segment::Method method, segment::Algorithm match) {
    const auto on_cpu = segment::make_engine(dictionary, {.rules = {match}});
    const auto on_gpu =
        segment::make_engine(dictionary, {.backend = Backend::cuda, .method = method, .rules = {match}});
    BOOST_TEST((spans_of(on_gpu->segment({text}), text) == spans_of(on_cpu->segment({text}), text)));
    BOOST_TEST((on_gpu->count({text}).sorted() == on_cpu->count({text}).sorted()));
  };
  for (const segment::Method method : {segment::Method::paper, segment::Method::tuned}) {
    for (const segment::Algorithm match : {segment::Algorithm::longest, segment::Algorithm::full})
      takes_all_from_it([&] { check(method, match); });
  }
}

BOOST_AUTO_TEST_CASE(xml_takes_all_from_it) {
  for (const xml::Method method : {xml::Method::paper, xml::Method::tuned}) {
    takes_all_from_it([&] {
      xml::Parser parser({.backend = Backend::cuda, .method = method});
      const xml::Tree& tree = parser.parse("<a><b c='1' d='2'>text</b><![CDATA[<x>]]><e/></a>");
      BOOST_TEST((tree.summary == xml::Summary{.elements = 3, .attributes = 2, .max_depth = 2}));
    });
  }
}

BOOST_AUTO_TEST_CASE(memory_returns_to_the_allocator_that_gave_it) {
  DeviceBuffer from_first(100);
  auto second = std::make_shared<CountingAllocator>();
  BOOST_TEST(set_device_allocator(second) == counting);
  DeviceBuffer from_second(100);
  set_device_allocator(nullptr);
  DeviceBuffer from_cuda(100);
  const std::weak_ptr<CountingAllocator> watched = std::exchange(second, nullptr);
  BOOST_TEST(!watched.expired());

  set_device_allocator(counting);
  from_cuda = {};
  from_second.reserve(200);
  BOOST_TEST(watched.expired());
  BOOST_TEST(counting->lent.size() == 2U);
  set_device_allocator(nullptr);
  from_first = {};
  testing::call_from_another_gpu([&] { from_second = {}; });
  BOOST_TEST(counting->lent.empty());
  BOOST_TEST(counting->wrong_returns == 0U);
}

BOOST_AUTO_TEST_CASE(memory_changes_hands_only_while_the_gpu_is_idle) {
  const Stream stream;
  const auto keep_busy = [&] {
    const auto sleep = [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(100)); };
    check_cuda(cudaLaunchHostFunc(stream.get(), sleep, nullptr), "keeping a stream busy");
  };
  const auto is_idle = [&] { return cudaStreamQuery(stream.get()) == cudaSuccess; };
  counting->may_take_back = is_idle;
  takes_all_from_it([&] {
    keep_busy();
    const DeviceBuffer buffer(100);
    BOOST_TEST(is_idle());
    keep_busy();
  });
}

BOOST_AUTO_TEST_CASE(an_allocator_without_memory_throws_or_returns_null) {
  struct Exhausted final : DeviceAllocator {
    void* allocate(std::size_t bytes) override { return bytes < 10'000 ? nullptr : throw std::bad_alloc(); }
    void deallocate(void* /*memory*/, std::size_t /*bytes*/) noexcept override {}
  };
  DeviceBuffer buffer(10);
  set_device_allocator(std::make_shared<Exhausted>());
  BOOST_CHECK_THROW(buffer.reserve(100), CudaError);
  BOOST_CHECK_THROW(buffer.reserve(20'000), std::bad_alloc);
  BOOST_TEST(buffer.size() == 0U);
  BOOST_TEST(counting->lent.empty());
}

BOOST_AUTO_TEST_CASE(tfidf_plans_for_what_the_allocator_has) {
  constexpr std::size_t copies = 2000;
  const auto rows_parked_on_the_host = [&] {
    const auto engine = tfidf::make_engine({.backend = Backend::cuda});
    has_the_pets_columns(engine->vectorise(pets(copies).view()), copies);
    return engine->row_store_bytes() > 0;
  };
  BOOST_TEST(!rows_parked_on_the_host());
  counting->available = 200'000;
  BOOST_TEST(rows_parked_on_the_host());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace breakeven
