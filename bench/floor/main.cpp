// The least that each call can cost without pipelining: kvlease's scripts over a blocking socket per thread.

#include "floor/bare_socket.hpp"
#include "harness/meter.hpp"
#include "harness/suite.hpp"
#include "protocol/resp_writer.hpp"

#include <kvlease/detail/scripts.hpp>
#include <kvlease/lock.hpp>

#include <string>

namespace kvlease::bench {
namespace {

namespace scripts = detail::scripts;

Exchange loading(const detail::Script& script) {
    std::string digest;
    detail::writeWord(digest, script.sha1);
    return {{"SCRIPT", "LOAD", script.source}, digest};
}

Tally lockAndUnlock(const Run& run) {
    const detail::ServerUrl server = detail::parseServerUrl(run.options.url);
    const std::string lease = std::to_string(run.config().lockWatchdogTimeout.count());
    const std::string_view owner = "00000000-0000-0000-0000-000000000000:1";

    return measureThreads(run, [&](std::size_t caller, Stopwatch& stopwatch) {
        const std::string key = run.ownName(caller);
        const std::string channel = std::string{detail::PlainLock::channelPrefix} + ":{" + key + '}';
        const Exchange granted{{"EVALSHA", scripts::lockAcquire.sha1, "1", key, owner, lease}, "*1\r\n:-2\r\n"};
        const Exchange released{{"EVALSHA", scripts::lockRelease.sha1, "1", key, owner, channel}, "*1\r\n:0\r\n"};

        const BareSocket socket{server};
        socket.perform(loading(scripts::lockAcquire));
        socket.perform(loading(scripts::lockRelease));
        stopwatch.repeat([&] {
            socket.perform(granted);
            socket.perform(released);
        });
    });
}

/// One command about a free lock, in its cheapest form.
Operation asking(std::string_view command, const std::string& answer) {
    return [command, answer](const Run& run) {
        return measureThreads(run, [&](std::size_t caller, Stopwatch& stopwatch) {
            const Exchange question{{command, run.ownName(caller)}, answer};
            const BareSocket socket{detail::parseServerUrl(run.options.url)};
            stopwatch.repeat([&] { socket.perform(question); });
        });
    };
}

Tally forceUnlock(const Run& run) {
    return measureThreads(run, [&](std::size_t caller, Stopwatch& stopwatch) {
        const Exchange notHeld{{"EVALSHA", scripts::lockForceUnlock.sha1, "1", run.ownName(caller), "channel"},
                               "*1\r\n:0\r\n"};
        const BareSocket socket{detail::parseServerUrl(run.options.url)};
        socket.perform(loading(scripts::lockForceUnlock));
        stopwatch.repeat([&] { socket.perform(notHeld); });
    });
}

}  // namespace
}  // namespace kvlease::bench

int main(int argc, char** argv) {
    using namespace kvlease::bench;
    return Suite::main(argc, argv, [](Suite& suite) {
        suite.addOperation("lock", lockAndUnlock,
                           {{.callers = 1}, {.callers = 16}, {.callers = 64}, {.nameBytes = 1024}});
        suite.addOperation("lockAsync", lockAndUnlock);
        suite.addOperation("isLocked", asking("EXISTS", ":0\r\n"));
        suite.addOperation("remainTimeToLive", asking("PTTL", ":-2\r\n"));
        suite.addOperation("forceUnlock", forceUnlock);
    });
}
