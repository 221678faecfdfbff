#pragma once

#include "net/net_context.hpp"
#include "topology/layout.hpp"

#include <memory>

namespace kvlease::detail {

/// Finds out which servers a deployment has, and keeps that up to date. It is all that differs between the four
/// kinds. Created, used and destroyed during turns.
class Discovery : Pinned {
public:
    class Listener {
    public:
        /// May repeat the last layout.
        virtual void onLayout(const Layout& layout) = 0;
        /// Nobody that was asked gave a usable answer. The last layout, if any, stays in force.
        virtual void onDiscoveryFailed(const Failure& failure) = 0;
        /// Whether a master is failing, or none is known.
        [[nodiscard]] virtual bool isInTrouble() const = 0;

    protected:
        ~Listener() = default;
    };

    /// Starts at once.
    [[nodiscard]] static std::unique_ptr<Discovery> create(const NetContext& context, Listener& listener);

    virtual ~Discovery() = default;

    /// Something suggests that the layout has changed. Requests close together are merged.
    virtual void refreshSoon() = 0;
};

/// Asks every `scanInterval`, and much more often while there is trouble.
class PollingDiscovery : public Discovery {
public:
    static constexpr Span troubleInterval = std::chrono::milliseconds{250};
    static constexpr Span leastInterval = std::chrono::milliseconds{50};

    void refreshSoon() final;

protected:
    PollingDiscovery(const NetContext& context, Listener& listener, Span scanInterval);

    virtual void poll() = 0;

    [[nodiscard]] const NetContext& context() const noexcept { return context_; }
    [[nodiscard]] Listener& listener() const noexcept { return listener_; }

private:
    void onTimer();

    const NetContext context_;
    Listener& listener_;
    const Span scanInterval_;
    Timer timer_{[this] { onTimer(); }};
    TimePoint polledAt_ = longAgo;
};

}  // namespace kvlease::detail
