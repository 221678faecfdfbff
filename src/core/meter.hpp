#pragma once

#include "core/clock.hpp"
#include "core/intrusive_list.hpp"
#include "core/log.hpp"
#include "core/worker_pool.hpp"

#include <kvlease/error.hpp>
#include <kvlease/metrics.hpp>

#include <cstddef>
#include <memory>
#include <string_view>

namespace kvlease::detail {

/// An open connection, for as long as it is linked.
class MeteredConnection : public ListHook<MeteredConnection> {
public:
    [[nodiscard]] virtual bool isBusy() const noexcept = 0;

protected:
    ~MeteredConnection() = default;
};

/// Counts a client's events, and passes them to its observer. Called during a turn.
class Meter : Pinned {
public:
    static constexpr std::size_t maxBacklog = 65'536;

    Meter(Observer observer, const Log& log);

    void record(Event::Type type, std::string_view kind, std::string_view name, Span duration = {}, errc error = {});
    void add(MeteredConnection& connection) noexcept { connections_.push_back(connection); }

    /// All but `holds` and `pendingCalls`.
    [[nodiscard]] Metrics snapshot() const;

    /// Outside any turn: waits for the observer.
    void drain(TimePoint deadline) { observing_.drain(deadline); }

private:
    /// Null if there is none.
    const std::shared_ptr<const Observer> observer_;
    Metrics metrics_;
    IntrusiveList<MeteredConnection> connections_;
    WorkerPool observing_;
};

}  // namespace kvlease::detail
