#include "core/worker_pool.hpp"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

namespace kvlease::detail {

class WorkerPool::State : public std::enable_shared_from_this<State> {
public:
    State(std::size_t maxThreads, ErrorHandler onError) : maxThreads_{maxThreads}, onError_{std::move(onError)} {}

    void post(std::function<void()> task) {
        const std::scoped_lock guard{mutex_};
        tasks_.push_back(std::move(task));
        backlog_.store(tasks_.size(), std::memory_order_relaxed);
        if (hasStandby_ && busy_ == 0) standbyNeeded_.notify_one();
        summonStandby();
    }

    std::size_t backlog() const noexcept { return backlog_.load(std::memory_order_relaxed); }

    void drain(TimePoint deadline) {
        std::unique_lock guard{mutex_};
        draining_ = true;
        summons_.notify_all();
        const std::size_t ownThread = poolOfThisThread == this ? 1 : 0;
        threadEnded_.wait_for(guard, deadline - BootClock::now(), [&] { return threads_ == ownThread; });
    }

    /// Nothing more is posted. A thread that is just ending must not be the one to destroy the user's logger.
    void dropErrorHandlerIfIdle() {
        ErrorHandler dropped;
        const std::scoped_lock guard{mutex_};
        if (threads_ == 0) dropped.swap(onError_);
    }

private:
    static constexpr std::chrono::seconds idleLifetime{10};
    static constexpr std::chrono::microseconds standbyTime{200};
    static constexpr std::size_t quickTasksPerStandby = 4;
    static inline thread_local const State* poolOfThisThread = nullptr;

    /// While tasks wait, one thread that is in no task watches the queue.
    void summonStandby() {
        if (tasks_.empty() || hasStandby_) return;
        if (idle_ > 0) {
            hasStandby_ = summoned_ = true;
            summons_.notify_one();
            return;
        }
        if (threads_ == maxThreads_) return;
        try {
            std::thread{[self = shared_from_this()] { self->work(); }}.detach();
            hasStandby_ = true;
            ++threads_;
        } catch (const std::system_error& error) {
            // The task waits for a running thread, or for the next post to try again.
            if (onError_) onError_(error.what());
        }
    }

    void work() {
        poolOfThisThread = this;
        std::unique_lock guard{mutex_};
        do {
            standBy(guard);
            while (!tasks_.empty()) runNext(guard);
        } while (awaitSummons(guard));
        --threads_;
        threadEnded_.notify_all();
    }

    /// Joins in only if the others are slow. Quick tasks go faster on one thread than on several that contend.
    void standBy(std::unique_lock<std::mutex>& guard) {
        while (busy_ > 0 && !tasks_.empty()) {
            const std::size_t before = taken_;
            standbyNeeded_.wait_for(guard, standbyTime, [&] { return busy_ == 0 && !tasks_.empty(); });
            if (taken_ - before < quickTasksPerStandby) break;
        }
        hasStandby_ = false;
    }

    void runNext(std::unique_lock<std::mutex>& guard) {
        std::function<void()> task = std::move(tasks_.front());
        tasks_.pop_front();
        backlog_.store(tasks_.size(), std::memory_order_relaxed);
        ++taken_;
        ++busy_;
        summonStandby();
        guard.unlock();
        run(task);
        task = nullptr;  // its destructor may run user code too
        guard.lock();
        --busy_;
    }

    bool awaitSummons(std::unique_lock<std::mutex>& guard) {
        ++idle_;
        summons_.wait_for(guard, idleLifetime, [&] { return summoned_ || draining_; });
        --idle_;
        return std::exchange(summoned_, false);
    }

    void run(const std::function<void()>& task) const {
        try {
            task();
        } catch (const std::exception& error) {
            if (onError_) onError_(error.what());
        } catch (...) {
            if (onError_) onError_("an exception of unknown type");
        }
    }

    const std::size_t maxThreads_;
    ErrorHandler onError_;
    std::mutex mutex_;
    std::condition_variable summons_;
    std::condition_variable standbyNeeded_;
    std::condition_variable threadEnded_;
    std::deque<std::function<void()>> tasks_;
    std::atomic<std::size_t> backlog_ = 0;
    std::size_t threads_ = 0;
    std::size_t busy_ = 0;
    std::size_t idle_ = 0;
    std::size_t taken_ = 0;
    bool hasStandby_ = false;
    bool summoned_ = false;
    bool draining_ = false;
};

WorkerPool::WorkerPool(std::size_t maxThreads, ErrorHandler onError)
    : state_{std::make_shared<State>(maxThreads, std::move(onError))} {}

WorkerPool::~WorkerPool() {
    drain(longAgo);
    state_->dropErrorHandlerIfIdle();
}

void WorkerPool::post(std::function<void()> task) { state_->post(std::move(task)); }

std::size_t WorkerPool::backlog() const { return state_->backlog(); }

void WorkerPool::drain(TimePoint deadline) { state_->drain(deadline); }

}  // namespace kvlease::detail
