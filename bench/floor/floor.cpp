#include "floor/floor.hpp"

#include "floor/recording.hpp"
#include "harness/meter.hpp"
#include "harness/suite.hpp"
#include "relay/relay.hpp"

#include <kvlease/client.hpp>

#include <algorithm>
#include <map>
#include <mutex>
#include <thread>
#include <utility>
#include <variant>
#include <vector>

namespace kvlease::bench {
namespace {

/// Keeps a relay running, and records what crosses it.
class Recorder {
public:
    explicit Recorder(detail::Address server) : relay_{std::move(server)} { resume(); }

    [[nodiscard]] std::string url() const { return relay_.url(); }

    /// What has crossed since the last call.
    Recording take() {
        const std::scoped_lock guard{mutex_};
        return std::exchange(recording_, {});
    }

    void pause() { thread_ = {}; }
    void resume() {
        thread_ = std::jthread{[this](const std::stop_token& stop) {
            relay_.run(stop, [this](const Relay::SharedLink& link, Relay::Direction direction, std::string_view bytes) {
                const std::scoped_lock guard{mutex_};
                recording_.add(link, direction, bytes);
            });
        }};
    }

private:
    Relay relay_;
    std::mutex mutex_;
    Recording recording_;
    std::jthread thread_;
};

Config redirected(Config config, const detail::ServerUrl& server, const std::string& url) {
    config.useSingleServer().address = url;
    if (!server.username.empty()) config.username = server.username;
    config.password = server.password.value_or(config.password);
    config.database = server.database.value_or(config.database);
    config.pingConnectionInterval = {};  // a heartbeat is no part of a cycle
    return config;
}

/// Leaves out the cycles during which the client did something else too, such as opening a connection.
std::vector<Recording> withUsualOutline(std::vector<Recording> recordings) {
    std::map<Recording::Outline, std::size_t> counts;
    for (const Recording& recording : recordings) ++counts[recording.outline()];
    const Recording::Outline usual =
        std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
    require(!usual.empty(), "the cycle sent nothing");
    std::erase_if(recordings, [&](const Recording& recording) { return recording.outline() != usual; });
    return recordings;
}

/// Many cycles, since their keys and ids may differ.
std::vector<Recording> recordMany(const Cycle& cycle, Recorder& recorder, Seconds period) {
    constexpr std::size_t fewestCycles = 8;
    perform(cycle);  // opens the connections and loads the scripts
    recorder.take();
    std::vector<Recording> recordings;
    const Clock::time_point start = Clock::now();
    do {
        perform(cycle);
        recordings.push_back(recorder.take());
    } while (recordings.size() < fewestCycles || Clock::now() - start < period);
    return withUsualOutline(std::move(recordings));
}

std::vector<Recording> recordOne(const Cycle& cycle, Recorder& recorder) {
    recorder.take();
    perform(cycle);
    return {recorder.take()};
}

}  // namespace

Tally measureFloor(const Run& run, const Recipe& recipe, const ExclusiveWork& work) {
    const Config config = run.config();
    const auto* single = std::get_if<SingleServerConfig>(&config.servers);
    require(single != nullptr && run.shape.callers == 1, "the floor is for one caller and one server");
    const detail::ServerUrl server = detail::parseServerUrl(single->address);

    Recorder recorder{server.address};
    const Client client = Client::create(redirected(config, server, recorder.url()));
    const Cycle cycle = recipe({client, run, work});
    const std::vector<Recording> recordings =
        run.shape.wholeCycles ? recordOne(cycle, recorder) : recordMany(cycle, recorder, run.options.leadIn);

    recorder.pause();
    std::vector<char> buffer;
    std::size_t cycles = 0;
    const auto replay = [&] { recordings[cycles++ % recordings.size()].replay(buffer); };
    const Tally tally =
        run.shape.wholeCycles
            ? measureWholeCycles(run, replay)
            : measureThreads(run, [&](std::size_t /*caller*/, Stopwatch& stopwatch) { stopwatch.repeat(replay); });
    recorder.resume();  // the client may have something to release
    return tally;
}

}  // namespace kvlease::bench
