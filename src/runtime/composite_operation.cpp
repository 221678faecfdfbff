#include "runtime/composite_operation.hpp"

#include <utility>

namespace kvlease::detail {

class CompositeOperation::StepCompletion final : public Completion {
public:
    StepCompletion(std::shared_ptr<CompositeOperation> whole, std::function<void(Outcome&)> onDone)
        : whole_{std::move(whole)}, onDone_{std::move(onDone)} {}

    [[nodiscard]] bool needsCallbackPool() const noexcept override { return false; }

    void complete(Outcome outcome) override {
        const Turn turn{whole_->runtime().monitor()};
        if (whole_->isFinished()) return;
        onDone_(outcome);
        if (--whole_->running_ > 0) return;
        whole_->round_.clear();
        whole_->onRoundDone();
    }

private:
    const std::shared_ptr<CompositeOperation> whole_;
    const std::function<void(Outcome&)> onDone_;
};

void CompositeOperation::run(const std::shared_ptr<Operation>& step, std::function<void(Outcome&)> onDone) {
    step->completion_ = std::make_unique<StepCompletion>(
        std::static_pointer_cast<CompositeOperation>(shared_from_this()), std::move(onDone));
    round_.push_back(step);
    ++running_;
    step->begin();
}

void CompositeOperation::onAborted() {
    for (const auto& weak : round_) {
        if (const auto step = weak.lock()) step->abort({errc::cancelled, "no longer wanted"});
    }
}

}  // namespace kvlease::detail
