#include <kvlease/detail/handler_keeper.hpp>

#include <condition_variable>
#include <list>
#include <mutex>
#include <utility>

namespace kvlease::detail {

struct HandlerKeeper::State {
    struct Kept {
        std::unique_ptr<Completion> completion;
        std::weak_ptr<Operation> operation;
    };

    std::mutex mutex;
    std::list<Kept> pending;
    /// Handlers that are being posted. The context must outlast that.
    int posting = 0;
    std::condition_variable posted;
    bool dropped = false;
};

class HandlerKeeper::StandIn final : public Completion {
public:
    StandIn(std::shared_ptr<State> state, std::list<State::Kept>::iterator kept) noexcept
        : state_{std::move(state)}, kept_{kept} {}
    StandIn(const StandIn&) = delete;
    StandIn& operator=(const StandIn&) = delete;

    ~StandIn() override {
        if (!completion_) return;
        completion_ = nullptr;
        const std::scoped_lock guard{state_->mutex};
        if (--state_->posting == 0) state_->posted.notify_all();
    }

    [[nodiscard]] bool needsCallbackPool() const noexcept override { return false; }

    void complete(Outcome outcome) override {
        {
            const std::scoped_lock guard{state_->mutex};
            if (state_->dropped) return;
            completion_ = std::move(kept_->completion);
            state_->pending.erase(kept_);
            ++state_->posting;
        }
        completion_->complete(std::move(outcome));
    }

private:
    const std::shared_ptr<State> state_;
    const std::list<State::Kept>::iterator kept_;
    std::unique_ptr<Completion> completion_;
};

HandlerKeeper::HandlerKeeper() : state_{std::make_shared<State>()} {}

std::unique_ptr<Completion> HandlerKeeper::keep(std::unique_ptr<Completion> completion,
                                                std::weak_ptr<Operation> operation) {
    std::list<State::Kept> kept;
    kept.push_back({std::move(completion), std::move(operation)});
    auto standIn = std::make_unique<StandIn>(state_, kept.begin());
    const std::scoped_lock guard{state_->mutex};
    if (!state_->dropped) state_->pending.splice(state_->pending.end(), kept);
    return standIn;
}

void HandlerKeeper::dropAll() {
    std::list<State::Kept> pending;
    {
        std::unique_lock guard{state_->mutex};
        state_->dropped = true;
        pending.swap(state_->pending);
        state_->posted.wait(guard, [&] { return state_->posting == 0; });
    }
    for (const State::Kept& kept : pending) {
        if (const auto operation = kept.operation.lock()) cancelOperation(*operation);
    }
}

}  // namespace kvlease::detail
