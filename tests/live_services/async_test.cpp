#include "live/received.hpp"
#include "live_services/fixture.hpp"

#include <kvlease/asio.hpp>

#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/cancellation_signal.hpp>
#include <boost/asio/use_future.hpp>

#include <latch>

namespace kvlease::test {
namespace {

using boost::asio::use_future;

using AsyncServices = WithFutures<DataContract>;

TEST_P(AsyncServices, TakesWaitInOrderAndCanBeCancelled) {
    const Jobs jobs = client().getBlockingQueue<std::string>("jobs");
    Inbox<boost::system::error_code> codes;
    boost::asio::cancellation_signal signal;
    jobs.take(boost::asio::bind_cancellation_slot(
        signal.slot(), [&](boost::system::error_code code, const std::string& /*job*/) { codes.sink()(code); }));
    auto first = jobs.take(use_future);
    auto second = jobs.poll(patience, use_future);
    awaitBlockedClients(redis("jobs"), 1);
    signal.emit(boost::asio::cancellation_type::terminal);
    EXPECT_EQ(codes.await(1).at(0), boost::asio::error::operation_aborted);
    jobs.addAll({"a", "b"});
    EXPECT_EQ(first.get(), "a");
    EXPECT_EQ(second.get(), "b");
}

TEST_P(AsyncServices, TopicsRawCallsAndGuardedWritesTakeTokens) {
    Inbox<std::string> heard;
    const auto news = client().getTopic<std::string>("news");
    const Listener listener = news.addListener(heard.sink(), use_future).get();
    EXPECT_EQ(news.publish("a", use_future).get(), 1);
    EXPECT_EQ(heard.await(1), Texts{"a"});

    EXPECT_EQ(client().execute({"ECHO", "a"}, use_future).get().text, "a");
    EXPECT_EQ(client().getScript("return ARGV[1]").eval({}, {"b"}, use_future).get().text, "b");

    const Lease lease = client().getLock("{sale}:lock").acquire();
    const RAtomicLong stock = client().getAtomicLong("{sale}:stock").guardedBy(lease);
    std::vector<std::future<std::int64_t>> sums(50);
    for (auto& sum : sums) sum = stock.incrementAndGet(use_future);
    for (auto& sum : sums) EXPECT_GT(sum.get(), 0);
    EXPECT_EQ(stock.get(), 50);
}

KVLEASE_ON_EVERY_TOPOLOGY(AsyncServices);

using Backlogs = DataOnOneServer;

TEST_F(Backlogs, CallsAreRefusedOnceTooManyHandlersWaitForAThread) {
    std::latch proceed{1};
    Config config = defaults();
    config.threads = 1;
    config.maxPendingCalls = 10;
    Client& stuck = connect(config);
    const RSemaphore permits = stuck.getSemaphore("permits");
    int started = 0;
    EXPECT_TRUE(failsWith(errc::queueFull, [&] {
        for (; started < 20'000; ++started)
            permits.acquire(0, [&](boost::system::error_code /*code*/) { proceed.wait(); });
    }));
    EXPECT_GT(started, 10'000);
    proceed.count_down();
    stuck.shutdown();
}

TEST_F(Backlogs, EventsThatAStuckObserverCannotTakeAreCounted) {
    std::latch proceed{1};
    Config config = defaults();
    config.observer = [&](const Event& /*event*/) { proceed.wait(); };
    Client& stuck = connect(config);
    storeForeignHold();
    const RLock lock = stuck.getLock(lockName);
    constexpr std::uint64_t calls = 66'000;
    for (std::uint64_t call = 0; call < calls; ++call)
        lock.tryAcquire([](boost::system::error_code /*code*/, Lease /*lease*/) {});
    await("the answers", [&] { return stuck.getMetrics().count(Event::Type::refused) == calls; });
    EXPECT_EQ(stuck.getMetrics().eventsNotObserved, calls - 65'536 - 1);
    proceed.count_down();
    stuck.shutdown();
}

}  // namespace
}  // namespace kvlease::test
