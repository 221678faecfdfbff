#include "net/event_loops.hpp"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

#include <pthread.h>

namespace kvlease::detail {

namespace asio = boost::asio;

namespace {

constexpr std::size_t maxConcurrentLookups = 16;

thread_local bool isIoThread = false;

}  // namespace

/// Sleeps until the wheel's next timer, so an idle client never wakes.
class EventLoops::Alarm {
public:
    Alarm(Monitor& monitor, asio::io_context& loop) : monitor_{monitor}, timer_{loop} {
        const Turn turn{monitor_};
        monitor_.setAlarmWaker([this, &loop] { asio::post(loop, [this] { ring(); }); });
    }

private:
    void ring() {
        TimePoint next;
        {
            const Turn turn{monitor_};
            next = monitor_.fireTimers();
        }
        if (next == never) return;
        timer_.expires_after(next - monitor_.readClock());
        timer_.async_wait([this](boost::system::error_code rearmed) {
            if (!rearmed) ring();
        });
    }

    Monitor& monitor_;
    asio::steady_timer timer_;
};

EventLoops::EventLoops(Monitor& monitor, std::size_t threads) : lookups_{maxConcurrentLookups} {
    for (std::size_t index = 0; index < threads; ++index) loops_.push_back(std::make_shared<asio::io_context>(1));
    alarm_ = std::make_unique<Alarm>(monitor, *loops_.front());
    try {
        for (const auto& loop : loops_) {
            threads_.emplace_back([&context = *loop] {
                isIoThread = true;
                ::pthread_setname_np(::pthread_self(), "kvlease-io");
                const auto work = asio::make_work_guard(context);
                context.run();
            });
        }
    } catch (...) {
        stop();
        throw;
    }
}

EventLoops::~EventLoops() { stop(); }

bool EventLoops::onIoThread() noexcept { return isIoThread; }

void EventLoops::stop() {
    for (std::size_t index = 0; index < threads_.size(); ++index) {
        asio::post(*loops_[index], [&context = *loops_[index]] { context.stop(); });
        threads_[index].join();
    }
    threads_.clear();
    lookups_.drain(longAgo);
}

}  // namespace kvlease::detail
