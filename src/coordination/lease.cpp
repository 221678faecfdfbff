#include "coordination/engine.hpp"
#include "coordination/hold.hpp"

#include <kvlease/detail/semaphore_kinds.hpp>
#include <kvlease/lease.hpp>

#include <boost/algorithm/hex.hpp>

#include <algorithm>

namespace kvlease {

namespace {

std::stop_token stoppedToken() {
    const std::stop_source source;
    source.request_stop();
    return source.get_token();
}

}  // namespace

LeaseView::operator bool() const noexcept {
    return hold_ && std::ranges::all_of(partsOf(hold_), [](const auto& part) { return part->isValid(); });
}

std::stop_token LeaseView::lost() const {
    if (!hold_ || hold_->target->engine->runtime().inForkedChild()) return stoppedToken();
    detail::Engine& engine = *hold_->target->engine;
    const detail::Turn turn{engine.runtime().monitor()};
    return engine.watchdog().lostToken(hold_);
}

std::optional<std::int64_t> LeaseView::fencingToken() const noexcept {
    return hold_ ? hold_->claim.fencingToken : std::nullopt;
}

std::vector<std::string> LeaseView::permitIds() const {
    std::vector<std::string> ids;
    if (!hold_ || hold_->target->kind->ownerForm != detail::OwnerForm::binary) return ids;
    for (std::int64_t index = 1; index <= hold_->claim.permits; ++index)
        ids.push_back(boost::algorithm::hex_lower(detail::LeasedPermits::idOf(hold_->claim, index)));
    return ids;
}

LeaseView LeaseView::member(std::string_view name) const noexcept {
    if (!hold_) return {};
    const auto found =
        std::ranges::find_if(hold_->members, [&](const auto& held) { return held->target->name == name; });
    return found == hold_->members.end() ? LeaseView{} : LeaseView{*found};
}

}  // namespace kvlease
