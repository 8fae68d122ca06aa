#pragma once

#include "python/native/calls.hpp"

namespace breakeven::python {

/// Gets the memory of a result back once Python has freed it. Fresh pages can cost more than the GPU's whole work,
/// since the kernel clears each at its first touch. Everything here needs the GIL.
template <class T>
class SpareMemory {
 public:
  /// Does what take_as_numpy() does.
  template <class As>
  nb::object lend(HostArray<T>& array) {
    if (array.bytes() <= most_copied_bytes) return take_as_numpy<As>(array);
    array.shrink_to_fit();
    lender_ = &array;
    return own_in_numpy<As>(Loan(std::move(array), spare_));
  }

  /// Gives what has come back to the array that was lent last, unless that has new memory already.
  void hand_back() {
    if (lender_ == nullptr || lender_->data() != nullptr) return;
    *lender_ = std::move(*spare_);
    lender_->resize(0);
  }

 private:
  struct Loan : HostArray<T> {
    Loan(HostArray<T> array, const std::shared_ptr<HostArray<T>>& spare)
        : HostArray<T>(std::move(array)), home(spare) {}
    Loan(Loan&&) noexcept = default;
    ~Loan() {
      if (const auto spare = home.lock()) std::swap<HostArray<T>>(*spare, *this);
    }

    std::weak_ptr<HostArray<T>> home;
  };

  std::shared_ptr<HostArray<T>> spare_ = std::make_shared<HostArray<T>>();
  HostArray<T>* lender_ = nullptr;
};

}  // namespace breakeven::python
