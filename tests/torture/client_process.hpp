#pragma once

#include "support/child_process.hpp"
#include "torture/arena.hpp"
#include "torture/options.hpp"

#include <optional>

namespace kvlease::torture {

/// One client: a worker process, which is replaced whenever it is killed, and its routes to the servers.
class ClientProcess {
public:
    ClientProcess(const Options& options, std::size_t index, Arena& arena, const std::filesystem::path& directory,
                  const Journal& journal);

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] static std::vector<FaultKind<ClientProcess>> faults();

    void awaitStart() { awaitLine("ready"); }
    void recordUsage() const;
    /// The worker goes on until each of its activities has succeeded once more, and then stays connected.
    void announceCalm() { process_->send("calm"); }
    void awaitIdle() { awaitLine("idle"); }
    /// Lets it exit by itself, which is when a sanitizer looks for leaks.
    void finish();

private:
    [[nodiscard]] std::string worker() const { return name_ + '.' + std::to_string(incarnation_); }
    void start();
    void kill();
    void awaitLine(const std::string& line);

    const Options& options_;
    std::string style_;
    std::string name_;
    std::uint64_t seed_;
    std::filesystem::path directory_;
    const Journal& journal_;
    Routes& routes_;
    int incarnation_ = 0;
    std::optional<test::ChildProcess> process_;
};

}  // namespace kvlease::torture
