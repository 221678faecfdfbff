#pragma once

#include "support/waiting.hpp"

#include <boost/asio/post.hpp>
#include <boost/asio/system_executor.hpp>
#include <boost/system/error_code.hpp>

#include <future>
#include <optional>
#include <stdexcept>
#include <thread>
#include <tuple>
#include <utility>

namespace kvlease::test {

/// What its latest handler received. A second completion would throw from the promise.
template <class... Value>
class Received {
public:
    [[nodiscard]] auto handler() {
        std::promise<All> promise;
        future_ = promise.get_future();
        all_.reset();
        return [promise = std::move(promise)](boost::system::error_code code, Value... value) mutable {
            promise.set_value({std::this_thread::get_id(), code, std::move(value)...});
        };
    }

    [[nodiscard]] bool arrivesWithin(std::chrono::milliseconds limit) {
        if (!all_ && future_.wait_for(limit) == std::future_status::ready) all_ = future_.get();
        return all_.has_value();
    }

    [[nodiscard]] std::thread::id thread() { return std::get<0>(all()); }
    [[nodiscard]] boost::system::error_code code() { return std::get<1>(all()); }
    [[nodiscard]] auto& value() { return std::get<2>(all()); }

private:
    using All = std::tuple<std::thread::id, boost::system::error_code, Value...>;

    All& all() {
        if (!arrivesWithin(patience)) throw std::runtime_error{"the handler was not called"};
        return *all_;
    }

    std::future<All> future_;
    std::optional<All> all_;
};

/// `use_future` runs on Asio's own threads, which never end. This starts them before threads are counted.
template <class Fixture>
class WithFutures : public Fixture {
public:
    static void SetUpTestSuite() {  // NOLINT(readability-identifier-naming): GoogleTest's spelling
        boost::asio::post(boost::asio::system_executor{}, [] {});
    }
};

}  // namespace kvlease::test
