// Asynchronous calls whose decoder asks for a further step.

#include "unit/deadline.hpp"
#include "unit/fake_client.hpp"

#include <kvlease/asio.hpp>

#include <gtest/gtest.h>
#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/cancellation_signal.hpp>

#include <atomic>
#include <future>
#include <thread>

namespace kvlease::detail::test {
namespace {

/// Its second step is refused at once, so that the test need not answer it.
struct DecodeInTwoSteps {
    void operator()(const Outcome& /*outcome*/) const {
        beforeSecondStep();
        throw FollowUp{makeOperation(CommandTask{.target = target, .refusal = {errc::wrongType, "the second step"}})};
    }

    SharedTarget target;
    std::function<void()> beforeSecondStep;
};

class FollowUps : public testing::Test, public FakeClient {
protected:
    /// Whether the handler gets the outcome of the second step.
    [[nodiscard]] bool completes(std::function<void()> beforeSecondStep) {
        std::promise<boost::system::error_code> promise;
        auto result = promise.get_future();
        auto handler = [promise = std::move(promise)](boost::system::error_code code) mutable {
            promise.set_value(code);
        };
        drive(CommandTask{target(), Request::command(Resend::harmless, "PING")},
              boost::asio::bind_cancellation_slot(signal.slot(), std::move(handler)),
              DecodeInTwoSteps{target(), std::move(beforeSecondStep)});
        answer("PING");
        return result.get() == errc::wrongType;
    }

    boost::asio::cancellation_signal signal;
};

// The step starts on the callback pool, where touching the slot would race with the caller's `emit`.
TEST_F(FollowUps, LeaveTheCancellationSlotAlone) {
    EXPECT_TRUE(completes([this] { signal.slot().clear(); }));
    EXPECT_FALSE(signal.slot().has_handler());
}

TEST_F(FollowUps, AreNotRefusedByABacklogOfHandlers) {
    // The pool's other threads stay blocked until the one that starts the step is free again.
    const auto fillThePool = [this] {
        const auto started = std::make_shared<std::atomic_flag>();
        for (int count = 0; count < 12'000; ++count) {
            engine().runtime().callbacks().post([started, starter = std::this_thread::get_id()] {
                if (std::this_thread::get_id() == starter && !started->test_and_set()) started->notify_all();
                started->wait(false);
            });
        }
    };
    EXPECT_TRUE(completes(fillThePool));
    // A thread that outlived the test would free the logger inside spdlog, where ThreadSanitizer cannot see the count.
    engine().runtime().callbacks().drain(generousDeadline());
}

}  // namespace
}  // namespace kvlease::detail::test
