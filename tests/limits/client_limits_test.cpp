#include "limits/capped.hpp"
#include "support/mock_server.hpp"
#include "support/redis_server.hpp"
#include "support/waiting.hpp"

#include <kvlease/asio.hpp>
#include <kvlease/kvlease.hpp>

#include <atomic>
#include <tuple>

namespace kvlease::test {
namespace {

/// Most of it is for the stacks of the client's threads and the mock's.
constexpr std::size_t clientCap = 256 * mebibyte;

TEST(ClientLimits, OversizedReplyFailsItsCallAtOnceAndTheNextCallWorks) {
    underCap(clientCap, [] {
        MockServer mock;
        Config config = Config::fromUrl(mock.endpoint().url());
        config.maxReplyBytes = mebibyte;
        const Client client = Client::create(config);
        mock.replyOnce("PTTL", "$1048577\r\n");
        try {
            std::ignore = client.getLock("lock").remainTimeToLive();
            ADD_FAILURE() << "the call succeeded";
        } catch (const Error& error) {
            EXPECT_EQ(error.code(), errc::protocolError);
            EXPECT_NE(std::string_view{error.what()}.find("maxReplyBytes, which is 1048576"), std::string_view::npos);
        }
        EXPECT_EQ(mock.timesAsked("PTTL"), 1);
        EXPECT_FALSE(client.getLock("lock").remainTimeToLive());
    });
}

TEST(ClientLimits, CallsPastMaxPendingCallsAreRefusedAndNotKept) {
    const RedisServer server;
    underCap(clientCap, [&] {
        constexpr std::size_t round = 1000;
        Config config = Config::fromUrl(server.endpoint().url());
        config.maxPendingCalls = round;
        std::atomic<std::size_t> refusals = 0;
        const Client client = Client::create(config);
        const RLock lock = client.getLock("lock");
        const Lease held = lock.acquire();
        // Each handler owns 16 KB, so keeping all of them would take twice the cap.
        for (std::size_t refused = 0; refused <= 32 * round; refused += round) {
            for (std::size_t count = 0; count < round; ++count) {
                lock.acquire([&refusals, ballast = std::string(16'384, 'x')](std::error_code code, Lease /*lease*/) {
                    if (code == errc::queueFull) ++refusals;
                });
            }
            ASSERT_TRUE(eventually([&] { return refusals == refused; }));
        }
    });
}

}  // namespace
}  // namespace kvlease::test
