#pragma once

#include <kvlease/config.hpp>
#include <kvlease/detail/lock_target.hpp>
#include <kvlease/lock.hpp>

#include <memory>
#include <string>
#include <string_view>

namespace kvlease {

/// The connections, the watchdog and the identity that a process's locks share. Move-only and thread-safe.
class Client {
public:
    /// Connects. Throws `Error` as soon as a setting is found wrong, or the server refuses the connection or login.
    [[nodiscard]] static Client create(const Config& config);

    Client(const Client&) = delete;
    Client(Client&& other) noexcept = default;
    Client& operator=(const Client&) = delete;
    Client& operator=(Client&& other) noexcept;
    ~Client() { shutdown(); }

    /// Does no I/O. Throws `Error` if `name` is empty or, on a cluster, has braces that form no hash tag.
    [[nodiscard]] RLock getLock(std::string_view name) const {
        return RLock{detail::makeLockTarget(engine(), detail::plainLock, name)};
    }

    /// The UUID that starts the owner id of each of this client's holds.
    [[nodiscard]] const std::string& getId() const;

    /// Ends every pending call with `errc::closed`, and waits up to `timeout` for releases already started.
    /// A live hold is not freed under its holder: it gets `lost()` and expires. Handles and leases may outlive the
    /// client, and report `errc::closed`. Safe to call twice, and from any callback.
    void shutdown() noexcept;
    [[nodiscard]] bool isShutdown() const noexcept;

private:
    explicit Client(std::shared_ptr<detail::Engine> engine) noexcept;

    /// Throws `errc::closed` if this client has been moved from.
    [[nodiscard]] const std::shared_ptr<detail::Engine>& engine() const;

    std::shared_ptr<detail::Engine> engine_;
};

}  // namespace kvlease
