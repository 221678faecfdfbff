#include "torture/checker.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <sstream>

namespace kvlease::torture {
namespace {

using Findings = std::vector<std::string>;

/// Writes a history line by line, through the parser.
class Checker : public testing::Test {
protected:
    /// Returns the call's id. It takes 1 ms, unless `returned` says otherwise.
    int call(const std::string& worker, const std::string& what, Millis asked, const std::string& result = "ok",
             std::int64_t value = 0, Millis returned = 0) {
        const int id = ++lastId_;
        line(worker, fmt::format("{} call {} {}", asked, id, what));
        if (result != "pending")
            line(worker, fmt::format("{} {} {} {}", std::max(returned, asked + 1), result, id, value));
        return id;
    }

    int hold(const std::string& worker, const std::string& what, Millis asked, Millis lastValid, std::int64_t token = 0,
             Millis granted = 0) {
        const int id = call(worker, what, asked, "ok", token, granted);
        line(worker, fmt::format("{} valid {}", lastValid, id));
        return id;
    }

    void fault(int id, const std::string& target, Millis began, Millis healed) {
        line("driver", fmt::format("{} fault {} some {}\n{} healed {}", began, id, target, healed, id));
    }

    void loss(int id, const std::string& object, Millis from, Millis at, bool takesConfirmed) {
        fault(id, "servers", at, at);
        line("driver", fmt::format("{} loss {} {} {} {} {:d}", at, id, object, from, at, takesConfirmed));
    }

    void line(const std::string& process, const std::string& text) { lines_[process] += text + '\n'; }

    /// The broken promises, each followed by the fault that excuses it, if one does.
    [[nodiscard]] Findings findings() const {
        History history;
        for (const auto& [process, text] : lines_) {
            std::istringstream lines{text};
            history.read(process, lines);
        }
        Findings found;
        for (const auto& [promise, evidence, excuse] : check(history).anomalies)
            found.push_back(excuse ? fmt::format("{} #{}", promise, excuse->fault) : promise);
        return found;
    }

private:
    std::map<std::string, std::string> lines_;
    int lastId_ = 0;
};

const std::string twoHolders = "one holder at a time";
const std::string fallingToken = "fencing tokens rise";
const std::string wrongCount = "permits are conserved";
const std::string excessRate = "no window exceeds its rate";

TEST_F(Checker, AcceptsHoldsInTurnAndReadersTogether) {
    hold("a.1", "write readWrite 1", 0, 10);
    hold("b.1", "read readWrite 1", 5, 30, 0, 11);
    hold("c.1", "read readWrite 1", 12, 30);
    hold("d.1", "write lock 1", 12, 30);
    EXPECT_EQ(findings(), Findings{});
}

TEST_F(Checker, FindsAWriterBesideAReaderOrAMultiLock) {
    hold("a.1", "read readWrite 1", 0, 10);
    hold("b.1", "write readWrite 1", 5, 8);
    hold("a.1", "write lock+other 1", 20, 30);
    hold("b.1", "write other 1", 25, 28);
    EXPECT_EQ(findings(), (Findings{twoHolders, twoHolders}));
}

TEST_F(Checker, FindsMoreLeasedPermitsThanThereAre) {
    hold("a.1", "lease permits 2", 0, 100);
    hold("b.1", "lease permits 1", 5, 100);
    EXPECT_EQ(findings(), Findings{});
    hold("c.1", "lease permits 1", 50, 60);
    EXPECT_EQ(findings(), Findings{"no more holders than permits"});
}

TEST_F(Checker, ExcusesOnlyTheHolderThatALossHit) {
    loss(7, "lock", 0, 100, true);
    hold("a.1", "write lock 1", 50, 500);
    hold("b.1", "write lock 1", 200, 400);
    hold("c.1", "write lock 1", 300, 400);
    EXPECT_EQ(findings(), (Findings{twoHolders + " #7", twoHolders}));
}

TEST_F(Checker, ExcusesNoOverlapBeforeALossOrALeaseAfterIt) {
    loss(7, "lock", 0, 100, true);
    hold("a.1", "write lock 1", 10, 3000);
    hold("b.1", "write lock 1", 50, 60);
    hold("b.1", "write lock 1", 2200, 2300);
    EXPECT_EQ(findings(), (Findings{twoHolders, twoHolders}));
}

TEST_F(Checker, ExcusesNoOverlapByALossThatSparesConfirmedGrantsOrHitAnotherObject) {
    loss(7, "lock", 0, 100, false);
    loss(8, "fair", 0, 100, true);
    hold("a.1", "write lock 1", 50, 500);
    hold("b.1", "write lock 1", 200, 400);
    EXPECT_EQ(findings(), Findings{twoHolders});
}

TEST_F(Checker, ExcusesJavaOnlyPastItsLeaseAndUnderAFaultOfItsOwn) {
    fault(3, "java1", 100, 2500);
    hold("java1.1", "write lock 1", 0, 3000);
    hold("a.1", "write lock 1", 1000, 1100);
    hold("a.1", "write lock 1", 2200, 2300);
    hold("java2.1", "write other 1", 0, 3000);
    hold("a.1", "write other 1", 2200, 2300);
    EXPECT_EQ(findings(), (Findings{twoHolders, twoHolders + " #3", twoHolders}));
}

TEST_F(Checker, FindsAHoldThatIsLostWithinItsLease) {
    line("a.1", fmt::format("2000 lost {}", hold("a.1", "write lock 1", 0, 1900)));
    EXPECT_EQ(findings(), Findings{});
    line("a.1", fmt::format("3700 lost {}", hold("a.1", "write lock 1", 3000, 3600)));
    EXPECT_EQ(findings(), Findings{"no hold is lost within its lease"});
}

TEST_F(Checker, FindsATokenThatRepeatsOrFalls) {
    hold("a.1", "write fenced 1", 0, 5, 4);
    hold("b.1", "write fenced 1", 10, 15, 4);
    hold("a.1", "write fenced 1", 20, 25, 3);
    EXPECT_EQ(findings(), (Findings{fallingToken, fallingToken}));
}

TEST_F(Checker, AcceptsALowerTokenWhoseReplyCameLate) {
    call("a.1", "write fenced 1", 0, "ok", 4, 3000);
    hold("b.1", "write fenced 1", 2100, 2200, 5);
    EXPECT_EQ(findings(), Findings{});
}

TEST_F(Checker, ExpectsTokensToRiseAgainAfterALoss) {
    hold("a.1", "write fenced 1", 0, 5, 90);
    loss(7, "fenced", 0, 100, true);
    hold("a.1", "write fenced 1", 200, 205, 1);
    hold("a.1", "write fenced 1", 210, 215, 3);
    hold("a.1", "write fenced 1", 220, 225, 2);
    EXPECT_EQ(findings(), (Findings{fallingToken + " #7", fallingToken}));
}

TEST_F(Checker, FindsAnOvertakenWaiterUnlessAFaultHitIt) {
    hold("a.1", "write fair 1", 0, 1100, 0, 1000);
    hold("b.1", "write fair 1", 100, 250, 0, 200);
    EXPECT_EQ(findings(), Findings{});
    hold("b.1", "write fair 1", 600, 800, 0, 700);
    fault(2, "b", 0, 900);
    EXPECT_EQ(findings(), Findings{"fair order holds"});
    fault(3, "a", 0, 900);
    EXPECT_EQ(findings(), Findings{"fair order holds #3"});
}

TEST_F(Checker, CountsLeakedPermitsExactlyAndUnknownOutcomesEitherWay) {
    call("a.1", "add semaphore:1 3", 0);
    call("a.1", "add semaphore:1 -1", 10);
    call("b.1", "add semaphore:1 -1", 20, "unknown");
    call("b.1", "add semaphore:1 1", 25, "failed");
    call("b.1", "count semaphore:1 0", 30, "ok", 1);
    call("b.1", "count semaphore:1 0", 40, "ok", 2);
    EXPECT_EQ(findings(), Findings{});
    call("b.1", "count semaphore:1 0", 50, "ok", 3);
    call("b.1", "count semaphore:1 0", 60, "ok", 0);
    EXPECT_EQ(findings(), (Findings{wrongCount, wrongCount}));
}

TEST_F(Checker, FindsAPermitThatWasNotThere) {
    call("a.1", "add semaphore:1 3", 0);
    call("a.1", "add semaphore:1 -2", 10);
    call("b.1", "add semaphore:1 -2", 20);
    EXPECT_EQ(findings(), Findings{wrongCount});
}

TEST_F(Checker, ExcusesNoMorePermitsThanALossCouldTake) {
    call("a.1", "add semaphore:1 3", 0);
    call("a.1", "add semaphore:1 -1", 10);
    call("a.1", "add semaphore:1 1", 95);
    loss(7, "semaphore:1", 90, 100, false);
    call("b.1", "count semaphore:1 0", 200, "ok", 2);
    call("b.1", "count semaphore:1 0", 210, "ok", 1);
    EXPECT_EQ(findings(), (Findings{wrongCount + " #7", wrongCount}));
}

TEST_F(Checker, ExcusesOnlyJavaForACallThatCountedTwice) {
    fault(3, "servers", 0, 500);
    for (const auto& [worker, name] : {std::pair{"a.1", "semaphore:1"}, {"java1.1", "semaphore:2"}}) {
        call(worker, fmt::format("add {} 1", name), 10, "ok", 0, 400);
        call(worker, fmt::format("count {} 0", name), 600, "ok", 2);
    }
    EXPECT_EQ(findings(), (Findings{wrongCount, wrongCount + " #3"}));
}

TEST_F(Checker, ExcusesOnlyJavaForAPermitThatItsUndoMadeUp) {
    fault(3, "servers", 0, 500);
    call("a.1", "add semaphore:1 -1", 10, "ok", 0, 400);
    call("java1.1", "add semaphore:2 -1", 10, "ok", 0, 400);
    EXPECT_EQ(findings(), (Findings{wrongCount, wrongCount + " #3"}));
}

TEST_F(Checker, FindsAWrongTotalOfLeasedPermits) {
    call("a.1", "count permits 0", 0, "ok", 3);
    call("a.1", "count permits 0", 10, "ok", 4);
    EXPECT_EQ(findings(), Findings{wrongCount});
}

TEST_F(Checker, FindsALatchThatOpensEarly) {
    call("a.1", "add latch:1 2", 0);
    call("a.1", "add latch:1 -1", 10);
    call("b.1", "await latch:1 0", 5, "ok", 0, 20);
    call("b.1", "await latch:1 0", 25, "ok", 0, 40);
    call("a.1", "add latch:1 -1", 30);
    EXPECT_EQ(findings(), Findings{"a latch counts each call once"});
}

TEST_F(Checker, FindsTooManyGrantsInOneWindowOfALimiter) {
    call("a.1", "spend limiter 5", 0);
    call("b.1", "spend limiter 4", 500, "ok", 0, 1000);
    call("a.1", "spend limiter 1", 1100);
    EXPECT_EQ(findings(), Findings{});
    call("a.1", "spend limiter 1", 1400);
    EXPECT_EQ(findings(), Findings{excessRate});
}

TEST_F(Checker, ExcusesOnlyJavaForAGrantThatCameBackEarly) {
    const auto findingsWith = [&](const std::string& slowWorker, Millis start) {
        call("a.1", "spend limiter 5", start);
        call(slowWorker, "spend limiter 1", start + 100, "ok", 0, start + 1100);
        call("a.1", "spend limiter 5", start + 1200);
        return findings();
    };
    EXPECT_EQ(findingsWith("java1.1", 0), Findings{excessRate + " #0"});
    EXPECT_EQ(findingsWith("b.1", 10'000), (Findings{excessRate + " #0", excessRate}));
}

TEST_F(Checker, AllowsABucketItsBurstAndItsRefillAndWhatRedisForgot) {
    call("a.1", "spend bucket 3", 0);
    call("a.1", "spend bucket 1", 200);
    loss(7, "bucket", 190, 210, false);
    EXPECT_EQ(findings(), Findings{});
    call("a.1", "spend bucket 1", 220);
    call("a.1", "spend bucket 1", 230);
    EXPECT_EQ(findings(), (Findings{excessRate + " #7", excessRate}));
}

TEST_F(Checker, FindsACallThatCompletesTwiceOrNeverUnlessItsWorkerWasKilled) {
    call("a.1", "other lock 0", 0, "pending");
    line("driver", "100 killed a.1");
    EXPECT_EQ(findings(), Findings{});
    call("a.2", "other lock 0", 200, "pending");
    line("a.2", fmt::format("300 no {} 0", call("a.2", "other lock 0", 200)));
    EXPECT_EQ(findings(), Findings(2, "every call completes once"));
}

TEST_F(Checker, FindsAWorkerThatGetsNothingOnceFaultsStop) {
    line("driver", "100 calm");
    hold("a.1", "write lock 1", 0, 10);
    call("a.1", "write lock 1", 200, "no");
    hold("b.1", "write lock 1", 300, 310);
    EXPECT_EQ(findings(), Findings{"everyone progresses once faults stop"});
}

TEST_F(Checker, FindsGrowthAfterWarmingUp) {
    for (int sample = 0; sample < 20; ++sample)
        line("driver", fmt::format("{} usage a.1 {} 20 10", sample, sample < 5 ? 1000 : 9000));
    EXPECT_EQ(findings(), Findings{});
    for (int sample = 0; sample < 20; ++sample) {
        line("driver", fmt::format("{0} usage b.1 {1} 20 10\n{0} usage c.1 9000 {0} 10\n{0} usage d.1 9000 20 {0}",
                                   sample, 9000 + 100 * sample));
    }
    EXPECT_EQ(findings(), Findings(3, "memory, descriptors and threads stay flat"));
}

TEST_F(Checker, ReportsWhatTheDriverSaw) {
    line("driver", "5 trouble lock is still held");
    EXPECT_EQ(findings(), Findings{"no worker crashes, and nothing stays renewed"});
}

TEST_F(Checker, RefusesAMalformedHistory) {
    line("a.1", "5 ok 1 0");
    EXPECT_THROW(std::ignore = findings(), std::runtime_error);
}

}  // namespace
}  // namespace kvlease::torture
