#include <kvlease/topic.hpp>

#include "coordination/engine.hpp"
#include "runtime/operation.hpp"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>

namespace kvlease {

namespace detail {

/// Takes one listener's messages out of the turns, and hands them to its callback in order.
class Mailbox : public std::enable_shared_from_this<Mailbox>, ChannelListener, Pinned {
public:
    Mailbox(SharedTarget topic, std::function<void(std::string_view)> callback)
        : topic_{std::move(topic)}, runtime_{topic_->engine->runtime()}, callback_{std::move(callback)} {}

    virtual ~Mailbox() = default;

    [[nodiscard]] Runtime& runtime() const noexcept { return runtime_; }
    [[nodiscard]] std::uint64_t gaps() const noexcept { return gaps_; }

    // During a turn.
    void open(Operation& opening) {
        opening_ = &opening;
        if (wasRemoved_) {
            cancelOpening();
            return;
        }
        keepAlive_ = shared_from_this();
        runtime_.subscriptions().add(topic_->key, *this, Subscriptions::Form::plain);
        onSubscriptionChanged();
    }
    void forgetOpening() noexcept { opening_ = nullptr; }

    /// Outside any turn.
    void close() {
        if (runtime_.inForkedChild()) return;
        {
            const Turn turn{runtime_.monitor()};
            wasRemoved_ = true;
            cancelOpening();
            if (std::exchange(keepAlive_, nullptr)) runtime_.subscriptions().remove(topic_->key, *this);
        }
        std::unique_lock guard{mutex_};
        isClosed_ = true;
        idle_.wait(guard, [&] { return reader_ == std::thread::id{} || reader_ == std::this_thread::get_id(); });
    }

private:
    /// So that empty messages fill the backlog too.
    static constexpr std::size_t bytesPerMessage = 64;

    /// The handler, which owns the `Listener` until then, has been destroyed with its context.
    void cancelOpening() {
        if (opening_ != nullptr) std::exchange(opening_, nullptr)->finish({{errc::cancelled, "the listener is gone"}});
    }

    void onSubscriptionChanged() override {
        const bool isActive = runtime_.subscriptions().isActive(topic_->key);
        if (opening_ != nullptr && isActive) std::exchange(opening_, nullptr)->finish({});
        if (opening_ == nullptr && !isActive) ++gaps_;
    }

    void onSubscribeFailed(const Failure& failure, bool isFinal) override {
        if (opening_ != nullptr && (isFinal || ++failures_ > runtime_.config().retryAttempts))
            std::exchange(opening_, nullptr)->finish({topic_->blame(failure)});
    }

    void onMessage(std::string_view payload) override {
        const std::scoped_lock guard{mutex_};
        if (backlogBytes_ >= Listener::maxBacklogBytes) {
            ++gaps_;
            if (!std::exchange(isOverflowing_, true))
                runtime_.log().warn("a listener of {} is too slow, so messages are dropped", topic_->describe());
            return;
        }
        backlog_.emplace_back(payload);
        backlogBytes_ += payload.size() + bytesPerMessage;
        if (!std::exchange(isScheduled_, true)) runtime_.monitor().afterTurn([self = keepAlive_] { self->schedule(); });
    }

    void schedule() {
        runtime_.callbacks().post([self = shared_from_this()] { self->deliver(); });
    }

    /// Only what is there now, so that a busy topic leaves the pool to others in between.
    void deliver() {
        std::unique_lock guard{mutex_};
        reader_ = std::this_thread::get_id();
        for (std::size_t left = backlog_.size(); left > 0 && !isClosed_; --left) {
            const std::string message = std::move(backlog_.front());
            backlog_.pop_front();
            backlogBytes_ -= message.size() + bytesPerMessage;
            guard.unlock();
            call(message);
            guard.lock();
        }
        reader_ = {};
        idle_.notify_all();
        isScheduled_ = !backlog_.empty() && !isClosed_;
        isOverflowing_ = isOverflowing_ && isScheduled_;
        if (isScheduled_) schedule();
    }

    void call(std::string_view message) const {
        try {
            callback_(message);
        } catch (const std::exception& error) {
            runtime_.log().warn("a listener of {} failed: {}", topic_->describe(), error.what());
        } catch (...) {
            runtime_.log().warn("a listener of {} failed", topic_->describe());
        }
    }

    const SharedTarget topic_;
    Runtime& runtime_;
    const std::function<void(std::string_view)> callback_;
    std::atomic<std::uint64_t> gaps_ = 0;

    // Behind the monitor.
    Operation* opening_ = nullptr;
    int failures_ = 0;
    bool wasRemoved_ = false;
    /// Set while it is among the channel's listeners.
    std::shared_ptr<Mailbox> keepAlive_;

    std::mutex mutex_;
    std::condition_variable idle_;
    std::deque<std::string> backlog_;
    std::size_t backlogBytes_ = 0;
    std::thread::id reader_;
    bool isScheduled_ = false;
    bool isOverflowing_ = false;
    bool isClosed_ = false;
};

namespace {

/// If it fails, its `Listener` is dropped, which closes the mailbox.
class Subscribe final : public Operation {
public:
    explicit Subscribe(std::shared_ptr<Mailbox> mailbox)
        : Operation{mailbox->runtime()}, mailbox_{std::move(mailbox)} {}

private:
    void start() override { mailbox_->open(*this); }
    void onAborted() override { mailbox_->forgetOpening(); }

    const std::shared_ptr<Mailbox> mailbox_;
};

}  // namespace

std::shared_ptr<Mailbox> makeMailbox(SharedTarget topic, std::function<void(std::string_view)> onMessage) {
    return std::make_shared<Mailbox>(std::move(topic), std::move(onMessage));
}

std::shared_ptr<Operation> makeOperation(SubscribeTask task) {
    return std::make_shared<Subscribe>(std::move(task.mailbox));
}

}  // namespace detail

void Listener::remove() noexcept {
    if (const auto mailbox = std::exchange(mailbox_, nullptr)) mailbox->close();
}

std::uint64_t Listener::gaps() const noexcept { return mailbox_ ? mailbox_->gaps() : 0; }

}  // namespace kvlease
