#include "live/fixture.hpp"

#include <algorithm>
#include <stdexcept>

namespace kvlease::test {

using testing::AssertionFailure;
using testing::AssertionResult;
using testing::AssertionSuccess;

namespace {

std::map<std::string, std::shared_ptr<Deployment>>& sharedDeployments() {
    static std::map<std::string, std::shared_ptr<Deployment>> byTopology;
    return byTopology;
}

}  // namespace

AssertionResult failsWith(errc code, const std::function<void()>& call, std::string_view cause) {
    try {
        call();
    } catch (const Error& error) {
        const std::string_view text = error.what();
        if (error.code() == code && text.find(cause) != std::string_view::npos) return AssertionSuccess();
        return AssertionFailure() << "threw " << error.code() << " \"" << text << '"';
    }
    return AssertionFailure() << "threw nothing";
}

AssertionResult succeeded(std::error_code code) {
    return code ? AssertionFailure() << code.message() : AssertionSuccess();
}

AssertionResult becomesLost(const LeaseView& hold, std::chrono::milliseconds limit) {
    const std::stop_token lost = hold.lost();
    if (!eventually([&] { return lost.stop_requested(); }, limit)) return AssertionFailure() << "lost() did not fire";
    return hold ? AssertionFailure() << "still valid after lost()" : AssertionSuccess();
}

AssertionResult createFailsWith(errc code, const Config& config, std::string_view cause) {
    return failsWith(code, [&] { return Client::create(config); }, cause);
}

AssertionResult isGranted(std::future<Lease>& waiter, std::chrono::milliseconds limit) {
    if (waiter.wait_for(limit) != std::future_status::ready) return AssertionFailure() << "still waiting";
    return waiter.get() ? AssertionSuccess() : AssertionFailure() << "got no valid lease";
}

void onThreads(int count, const std::function<void(int)>& work) {
    std::vector<std::future<void>> threads;
    threads.reserve(static_cast<std::size_t>(count));
    for (int index = 0; index < count; ++index) threads.push_back(std::async(std::launch::async, work, index));
    for (std::future<void>& thread : threads) thread.get();
}

std::string channelOf(const std::string& name) {
    return "redisson_lock__channel:" + (name.find('{') == std::string::npos ? "{" + name + "}" : name);
}

void LiveTest::start(std::shared_ptr<Deployment> deployment) {
    deployment_ = std::move(deployment);
    resourcesBefore_ = ProcessResources{};
}

void LiveTest::TearDown() {
    if (HasFailure()) std::fputs(log_.text().c_str(), stderr);
    if (!deployment_ || HasFailure()) {
        clients_.clear();
        return;
    }

    // Java deletes these after its unlock has returned, by when the test may have ended its process.
    for (const std::string& key : storedKeys()) {
        if (key.starts_with("redisson_unlock_latch:")) deleteKey(key);
    }
    EXPECT_TRUE(eventually([&] { return storedKeys().empty(); })) << testing::PrintToString(storedKeys());
    EXPECT_TRUE(eventually([&] { return subscribedChannels().empty(); }))
        << testing::PrintToString(subscribedChannels());

    clients_.clear();
    for (RedisServer* master : deployment_->masters()) {
        EXPECT_TRUE(eventually([&] { return master->admin().otherClients().empty(); }))
            << testing::PrintToString(master->admin().otherClients());
    }

    proxies_.clear();
    deployment_.reset();
    EXPECT_TRUE(eventually([&] { return resourcesBefore_.newThreads() == 0; }));
    EXPECT_TRUE(eventually([&] { return resourcesBefore_.newDescriptors() == 0; }));
}

Config LiveTest::defaults() const {
    Config config = deployment_->config();
    config.logger = log_.logger();
    return config;
}

Config LiveTest::withShortLease() const {
    Config config = defaults();
    config.lockWatchdogTimeout = shortLease;
    return config;
}

Client& LiveTest::connect(const Config& config) { return clients_.emplace_back(Client::create(config)); }

FaultProxy& LiveTest::proxyTo(RedisServer& server) {
    if (!proxies_.contains(&server)) {
        for (const detail::Script* script : detail::scripts::all)
            server.admin().run({"SCRIPT", "LOAD", std::string{script->source}});
    }
    return proxies_.try_emplace(&server, server.endpoint()).first->second;
}

RedisConnection& LiveTest::redis(const std::string& key) { return deployment_->masterOf(key).admin(); }

bool LiveTest::isStored(const std::string& key) { return redis(key).number({"EXISTS", key}) == 1; }

int LiveTest::storedHoldCount(const std::string& key) {
    int holds = 0;
    for (const std::string& count : redis(key).run({"HVALS", key})) holds += std::stoi(count);
    return holds;
}

std::string LiveTest::storedOwner(const std::string& key) {
    const std::vector<std::string> owners = redis(key).run({"HKEYS", key});
    if (owners.size() != 1) throw std::runtime_error{key + " has the owners " + testing::PrintToString(owners)};
    return owners.front();
}

std::chrono::milliseconds LiveTest::storedTimeToLive(const std::string& key) {
    return std::chrono::milliseconds{redis(key).number({"PTTL", key})};
}

void LiveTest::storeForeignHold(std::chrono::milliseconds lease, const std::string& key) {
    redis(key).run({"HSET", key, "stranger:1", "1"});
    redis(key).run({"PEXPIRE", key, std::to_string(lease.count())});
}

void LiveTest::deleteKey(const std::string& key) { redis(key).run({"DEL", key}); }

std::int64_t LiveTest::scriptCalls() {
    std::int64_t calls = 0;
    for (RedisServer* master : deployment_->masters()) {
        calls += master->admin().callsOf("evalsha") + master->admin().callsOf("eval");
    }
    return calls;
}

std::vector<std::string> LiveTest::storedKeys() { return askMasters({"KEYS", "*"}); }

std::vector<std::string> LiveTest::subscribedChannels() {
    std::vector<std::string> channels = askMasters({"PUBSUB", "CHANNELS"});
    if (deployment_->hasShardedChannels()) {
        std::ranges::move(askMasters({"PUBSUB", "SHARDCHANNELS"}), std::back_inserter(channels));
    }
    std::erase(channels, "__sentinel__:hello");
    return channels;
}

std::vector<std::string> LiveTest::askMasters(const Command& command) {
    std::vector<std::string> all;
    for (RedisServer* master : deployment_->masters()) {
        std::ranges::move(master->admin().run(command), std::back_inserter(all));
    }
    return all;
}

void LiveTest::publish(const std::string& payload) {
    redis().run({deployment_->hasShardedChannels() ? "SPUBLISH" : "PUBLISH", channelOf(lockName), payload});
}

std::int64_t LiveTest::subscribers(const std::string& name) {
    const auto count = [&](RedisConnection& server, const std::string& question) {
        return std::stoll(server.run({"PUBSUB", question, channelOf(name)}).at(1));
    };
    // A plain channel can be heard on any node.
    std::int64_t total = deployment_->hasShardedChannels() ? count(redis(name), "SHARDNUMSUB") : 0;
    for (RedisServer* master : deployment_->masters()) total += count(master->admin(), "NUMSUB");
    return total;
}

void LiveTest::awaitSleep(const std::function<bool()>& isListening) {
    await("a waiter to go to sleep", [&] {
        if (!isListening()) return false;
        const std::int64_t before = scriptCalls();
        std::this_thread::sleep_for(150ms);
        return scriptCalls() == before;
    });
}

void ContractTest::SetUp() {
    std::shared_ptr<Deployment>& shared = sharedDeployments()[GetParam()];
    if (!shared) shared = deploy(GetParam());
    for (RedisServer* master : shared->masters()) {
        master->admin().run({"SCRIPT", "FLUSH"});
        master->admin().run({"CONFIG", "RESETSTAT"});
    }
    start(shared);
}

void ContractTest::TearDown() {
    LiveTest::TearDown();
    if (HasFailure()) sharedDeployments().erase(GetParam());
}

Config SingleServerTest::viaProxy(Config config, std::chrono::milliseconds timeout) {
    config.useSingleServer().address = proxy().endpoint().url();
    config.timeout = timeout;
    config.retryInterval = 50ms;
    // As by default, it must be shorter, or a call made after an outage can use up its retries within one pause.
    config.reconnectionDelay.maxDelay = 30ms;
    return config;
}

void SingleServerTest::injectAt(const detail::Script& script, Fault fault) {
    redis().run({"SCRIPT", "LOAD", std::string{script.source}});
    proxy().injectAt(script.sha1, fault);
}

ChildProcess SingleServerTest::startHolder() {
    return ChildProcess{{KVLEASE_HOLDER, server().endpoint().url(), std::to_string(shortLease.count())}};
}

}  // namespace kvlease::test
