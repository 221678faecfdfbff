#include "core/worker_pool.hpp"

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
        {
            const std::scoped_lock guard{mutex_};
            tasks_.push_back(std::move(task));
            startThreadIfAllAreBusy();
        }
        workArrived_.notify_one();
    }

    std::size_t backlog() {
        const std::scoped_lock guard{mutex_};
        return tasks_.size();
    }

    void drain(TimePoint deadline) {
        std::unique_lock guard{mutex_};
        draining_ = true;
        workArrived_.notify_all();
        const std::size_t ownThread = poolOfThisThread == this ? 1 : 0;
        threadEnded_.wait_for(guard, deadline - BootClock::now(), [&] { return threads_ == ownThread; });
    }

private:
    static constexpr std::chrono::seconds idleLifetime{10};
    static inline thread_local const State* poolOfThisThread = nullptr;

    void startThreadIfAllAreBusy() {
        if (tasks_.empty() || busy_ < threads_ || threads_ == maxThreads_) return;
        try {
            std::thread{[self = shared_from_this()] { self->work(); }}.detach();
            ++threads_;
        } catch (const std::system_error& error) {
            // The task waits for a running thread, or for the next post to try again.
            if (onError_) onError_(error.what());
        }
    }

    void work() {
        poolOfThisThread = this;
        std::unique_lock guard{mutex_};
        while (workArrived_.wait_for(guard, idleLifetime, [&] { return !tasks_.empty() || draining_; }) &&
               !tasks_.empty()) {
            std::function<void()> task = std::move(tasks_.front());
            tasks_.pop_front();
            ++busy_;
            startThreadIfAllAreBusy();
            guard.unlock();
            run(task);
            task = nullptr;  // its destructor may run user code too
            guard.lock();
            --busy_;
        }
        --threads_;
        threadEnded_.notify_all();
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
    const ErrorHandler onError_;
    std::mutex mutex_;
    std::condition_variable workArrived_;
    std::condition_variable threadEnded_;
    std::deque<std::function<void()>> tasks_;
    std::size_t threads_ = 0;
    std::size_t busy_ = 0;
    bool draining_ = false;
};

WorkerPool::WorkerPool(std::size_t maxThreads, ErrorHandler onError)
    : state_{std::make_shared<State>(maxThreads, std::move(onError))} {}

WorkerPool::~WorkerPool() { drain(longAgo); }

void WorkerPool::post(std::function<void()> task) { state_->post(std::move(task)); }

std::size_t WorkerPool::backlog() const { return state_->backlog(); }

void WorkerPool::drain(TimePoint deadline) { state_->drain(deadline); }

}  // namespace kvlease::detail
