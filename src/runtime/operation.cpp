#include "runtime/operation.hpp"

#include <exception>
#include <utility>

namespace kvlease::detail {

namespace {

/// Lets a burst of refusals through under a small `maxPendingCalls`.
constexpr std::size_t handlerBacklogAllowance = 10'000;

Failure cancelledFailure() { return {errc::cancelled, "a stop was requested"}; }

/// Why `operation` cannot even be given a turn.
Failure checkRunnable(const std::shared_ptr<Operation>& operation) {
    if (!operation) return {errc::notOwner, "the lease is empty"};
    return operation->runtime().inForkedChild() ? operation->runtime().refusal() : Failure{};
}

void completeOnPool(WorkerPool& pool, std::unique_ptr<Completion> completion, Outcome outcome) {
    auto work =
        std::make_shared<std::pair<std::unique_ptr<Completion>, Outcome>>(std::move(completion), std::move(outcome));
    pool.post([work = std::move(work)] { work->first->complete(std::move(work->second)); });
}

}  // namespace

void Operation::begin() {
    if (Failure refusal = runtime_.refusal()) {
        finish({std::move(refusal)});
    } else if (!isRelease() && runtime_.pendingCount_ >= runtime_.config().maxPendingCalls) {
        finish({{errc::queueFull, fmt::format("maxPendingCalls is {}", runtime_.config().maxPendingCalls)}});
    } else {
        keepAlive_ = shared_from_this();
        runtime_.pending_.push_back(*this);
        ++runtime_.pendingCount_;
        start();
    }
}

void Operation::finish(Outcome outcome) {
    if (std::exchange(finished_, true)) return;
    outcome_ = std::move(outcome);
    if (keepAlive_) {
        unlink();
        if (--runtime_.pendingCount_ == 0 && runtime_.onNonePending_) std::exchange(runtime_.onNonePending_, nullptr)();
    }
    // Either way the operation outlasts this turn: the action holds it, or the blocked caller does.
    std::shared_ptr<Operation> self = keepAlive_ ? std::move(keepAlive_) : shared_from_this();
    if (completion_) {
        runtime_.monitor().afterTurn([self = std::move(self)] { self->deliver(); });
    } else {
        runtime_.monitor().setAfterTurn(woken_);
        runtime_.monitor().setAfterTurn(delivered_);
    }
}

void Operation::abort(Failure failure) {
    if (!keepAlive_) return;
    finish({std::move(failure)});
    onAborted();
}

bool Operation::takeErrand(const Caller::Errand& errand) {
    if (!keepAlive_ || completion_ || errand_) return false;
    errand_ = errand;
    runtime_.monitor().afterTurn([self = keepAlive_] {
        WakeBatch batch;
        self->woken_.set(batch);
    });
    return true;
}

void Operation::deliver() {
    if (completion_->needsCallbackPool()) {
        completeOnPool(runtime_.callbacks(), std::move(completion_), std::move(outcome_));
    } else {
        try {
            std::exchange(completion_, nullptr)->complete(std::move(outcome_));
        } catch (const std::exception& error) {
            runtime_.log().warn("a handler's executor failed: {}", error.what());
        } catch (...) {
            runtime_.log().warn("a handler's executor failed");
        }
    }
}

Outcome runBlocking(const std::shared_ptr<Operation>& operation, const std::stop_token& stop) {
    if (Failure failure = checkRunnable(operation)) return {std::move(failure)};
    if (EventLoops::onIoThread()) return {{errc::wouldDeadlock, "pass a completion token instead"}};
    if (stop.stop_requested()) return {cancelledFailure()};

    Caller caller{operation->finished_};
    {
        const Turn turn{operation->runtime().monitor(), &caller};
        operation->begin();
    }
    const std::stop_callback onStop{stop, [&] { cancelOperation(*operation); }};
    caller.runErrands();
    operation->woken_.wait();
    if (operation->errand_) operation->errand_(caller);
    caller.runErrands();
    operation->delivered_.wait();
    return std::move(operation->outcome_);
}

void runAsync(const std::shared_ptr<Operation>& operation, std::unique_ptr<Completion> completion) {
    // Its refusal would wait in the same backlog, so this is the one failure that cannot go to the handler.
    if (completion->needsCallbackPool() && !checkRunnable(operation) && !operation->isRelease()) {
        Runtime& runtime = operation->runtime();
        if (runtime.callbacks().backlog() > runtime.config().maxPendingCalls + handlerBacklogAllowance)
            throw Error{errc::queueFull, "more finished calls than maxPendingCalls wait for a callback thread"};
    }
    runFollowUp(operation, std::move(completion));
}

void runFollowUp(const std::shared_ptr<Operation>& operation, std::unique_ptr<Completion> completion) {
    if (Failure failure = checkRunnable(operation)) {
        if (completion->needsCallbackPool()) {
            WorkerPool standIn{1};  // there is no client's pool to use
            completeOnPool(standIn, std::move(completion), {std::move(failure)});
        } else {
            completion->complete({std::move(failure)});
        }
        return;
    }
    operation->completion_ = std::move(completion);
    const Turn turn{operation->runtime().monitor()};
    operation->begin();
}

void cancelOperation(Operation& operation) {
    if (operation.runtime().inForkedChild()) return;
    const Turn turn{operation.runtime().monitor()};
    operation.interrupt(cancelledFailure());
}

}  // namespace kvlease::detail
