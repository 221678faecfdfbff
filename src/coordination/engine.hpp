#pragma once

#include "coordination/guarded_scripts.hpp"
#include "coordination/owner_ids.hpp"
#include "coordination/wait_queues.hpp"
#include "coordination/watchdog.hpp"
#include "runtime/runtime.hpp"

#include <atomic>
#include <future>
#include <memory>
#include <string>
#include <utility>

namespace kvlease::detail {

/// Everything behind one client. Handles and holds share it, so it may outlive its shutdown.
class Engine : public std::enable_shared_from_this<Engine>, Pinned {
public:
    /// Takes the arguments of a `Runtime`.
    template <class... Arguments>
    explicit Engine(std::in_place_t /*tag*/, Arguments&&... arguments)
        : runtime_{std::forward<Arguments>(arguments)...} {}

    [[nodiscard]] Runtime& runtime() noexcept { return runtime_; }
    [[nodiscard]] Watchdog& watchdog() noexcept { return watchdog_; }
    [[nodiscard]] WaitQueues& queues() noexcept { return queues_; }
    [[nodiscard]] OwnerIds& ownerIds() noexcept { return ownerIds_; }
    [[nodiscard]] GuardedScripts& guardedScripts() noexcept { return guardedScripts_; }
    [[nodiscard]] const std::string& id() const noexcept { return ownerIds_.client(); }

    /// Outside any turn. It must be called before the last reference goes.
    void shutdown();

private:
    OwnerIds ownerIds_;
    GuardedScripts guardedScripts_;
    Runtime runtime_;
    WaitQueues queues_;
    Watchdog watchdog_{runtime_, [this](const Target& target) { queues_.wakeSoon(target); }};

    std::atomic<bool> shutdownBegan_ = false;
    std::promise<void> stopping_;
    const std::shared_future<void> stopped_ = stopping_.get_future();
};

}  // namespace kvlease::detail
