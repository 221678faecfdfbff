// RLock from coroutines, and from callbacks on the client's pool.
// Each caller has its own lock, and awaits each release before its next acquire.

#include "harness/meter.hpp"
#include "operations/benchmarks.hpp"

#include <kvlease/asio.hpp>

#include <boost/asio/awaitable.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/use_awaitable.hpp>

#include <exception>
#include <future>
#include <system_error>
#include <utility>
#include <vector>

namespace kvlease::bench {
namespace {

namespace asio = boost::asio;

asio::awaitable<void> cycleInCoroutine(RLock lock, Stopwatch* stopwatch) {
    do {
        Lease lease = co_await lock.acquire(asio::use_awaitable);
        co_await lease.release(asio::use_awaitable);
    } while (stopwatch->lap());
}

Tally coroutinesOnOneThread(const Run& run) {
    asio::io_context loop{1};
    const Client client = Client::create(run.config());
    return measure(run, [&](std::span<Stopwatch> stopwatches) {
        std::exception_ptr failure;
        for (std::size_t caller = 0; caller < stopwatches.size(); ++caller) {
            asio::co_spawn(loop, cycleInCoroutine(client.getLock(run.ownName(caller)), &stopwatches[caller]),
                           [&](const std::exception_ptr& thrown) { failure = failure ? failure : thrown; });
        }
        loop.run();
        if (failure) std::rethrow_exception(failure);
    });
}

/// A chain of plain callbacks. It moves from each call into the next, so it is its own handler.
struct CallbackCaller {
    void acquire() && {
        const RLock handle = lock;
        handle.acquire(std::move(*this));
    }

    void operator()(boost::system::error_code failure, Lease acquired) && {
        if (failure) {
            finished.set_value(failure);
        } else {
            acquired.release(std::move(*this));
        }
    }

    void operator()(boost::system::error_code failure) && {
        if (failure || !stopwatch->lap()) {
            finished.set_value(failure);
        } else {
            std::move(*this).acquire();
        }
    }

    RLock lock;
    Stopwatch* stopwatch;
    std::promise<std::error_code> finished;
};

Tally callbacksOnThePool(const Run& run) {
    const Client client = Client::create(run.config());
    return measure(run, [&](std::span<Stopwatch> stopwatches) {
        std::vector<std::future<std::error_code>> outcomes;
        for (std::size_t index = 0; index < stopwatches.size(); ++index) {
            CallbackCaller caller{client.getLock(run.ownName(index)), &stopwatches[index]};
            outcomes.push_back(caller.finished.get_future());
            std::move(caller).acquire();
        }
        for (const auto& outcome : outcomes) outcome.wait();  // none may outlive its stopwatch
        for (auto& outcome : outcomes) {
            if (const std::error_code failure = outcome.get()) throw std::system_error{failure};
        }
    });
}

}  // namespace

void addLockStyles(Suite& suite) {
    suite.addOperation("lockCoroutines", coroutinesOnOneThread);
    suite.addOperation("lockCallbacks", callbacksOnThePool);
}

}  // namespace kvlease::bench
