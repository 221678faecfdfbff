#include "unit/model_objects.hpp"

#include "unit/fake_router.hpp"

#include <kvlease/detail/scripts.hpp>

#include <algorithm>
#include <sstream>

namespace kvlease::detail::test {

namespace {

std::string clientOf(const std::string& owner) { return owner.substr(0, owner.find(':')); }

}  // namespace

Reply ModelObjects::run(const Request& request) {
    const Strings words = wordsOf(request.arguments);
    if (request.script == nullptr) return runCommand(words);
    const std::int64_t answer = runScript(request.script, std::string{request.keys.front()}, words);
    std::erase_if(locks_, [](const auto& lock) { return lock.second.empty(); });
    return integer(answer);
}

void ModelObjects::advance(std::chrono::milliseconds span) {
    for (auto& [key, grants] : locks_) {
        for (auto& [owner, grant] : grants) grant.left -= span.count();
        std::erase_if(grants, [](const auto& grant) { return grant.second.left <= 0; });
    }
    std::erase_if(locks_, [](const auto& lock) { return lock.second.empty(); });
    for (auto& [client, left] : livingClients_) left -= span.count();
    std::ignore = head();
}

void ModelObjects::addPermits(std::int64_t count, const std::string& channel) {
    permits += count;
    messages.push_back({channel, std::to_string(permits)});
}

bool ModelObjects::isHeld(const std::string& key, const std::string& owner) const {
    return locks_.contains(key) && locks_.at(key).contains(owner);
}

Reply ModelObjects::runCommand(const Strings& words) {
    if (words[0] == "LPUSH") items.push_front(words[2]);
    if (words[0] != "LPOP" && words[0] != "BLMOVE") return integer(1);
    if (items.empty()) return {};
    Reply first = text(items.front());
    if (words[0] == "LPOP") items.pop_front();
    return first;
}

std::int64_t ModelObjects::runScript(const Script* script, const std::string& key, const Strings& words) {
    if (script == &scripts::latchAwait) return latchIsOpen ? granted : latchRound;
    if (script == &scripts::semaphoreAcquire) {
        const std::int64_t asked = std::stoll(words[0]);
        return permits < asked ? -1 : granted - (permits -= asked);
    }
    if (script == &scripts::semaphoreAdd) {
        addPermits(std::stoll(words[0]), words[2]);
        return nobodyWoken;
    }
    if (script == &scripts::fairAcquire) return acquireFairly(key, words);
    if (script == &scripts::fairRelease) return releaseFairly(key, words);
    if (script == &scripts::fairHandOver) return handOverFairly(key, words);
    if (script == &scripts::fairRefresh) return refresh(words);
    if (script != &scripts::fairJoin) return runLockScript(script, key, words);
    join(words[2], words[1]);
    return 0;
}

std::int64_t ModelObjects::runLockScript(const Script* script, const std::string& key, const Strings& words) {
    if (script == &scripts::writeWithdraw) return 0;
    if (script == &scripts::lockAcquire || script == &scripts::writeAcquire) return acquire(key, words);
    if (script == &scripts::readAcquire) return acquire(key, words, std::stoll(words[2]));
    if (script == &scripts::lockHandOver || script == &scripts::writeHandOver) return handOver(key, words);
    if (script == &scripts::lockRenew || script == &scripts::readRenew) {
        if (!isHeld(key, words[0])) return missing;
        Grant& grant = locks_[key][words[0]];
        grant.left = std::max<std::int64_t>(grant.left, std::stoll(words[1]));
        return stillHeld;
    }
    const bool isOutdated =
        script == &scripts::readRelease && isHeld(key, words[0]) && locks_[key][words[0]].stamp != std::stoll(words[1]);
    return isOutdated ? notHeld : release(key, words[0], words.back());
}

std::int64_t ModelObjects::acquire(const std::string& key, const Strings& words, std::int64_t stamp) {
    for (const auto& [owner, grant] : locks_[key]) {
        const bool isCompatible = stamp > 0 && (grant.stamp > 0 || owner == words[0] + ":write");
        if (!isCompatible && !isHeld(key, words[0])) return grant.left;
    }
    Grant& grant = locks_[key][words[0]];
    grant = {std::stoll(words[1]), std::max(grant.stamp, stamp)};
    return granted;
}

std::int64_t ModelObjects::release(const std::string& key, const std::string& owner, const std::string& channel) {
    if (locks_[key].erase(owner) == 0) return notHeld;
    messages.push_back({channel, "0"});
    return nobodyWoken;
}

std::int64_t ModelObjects::handOver(const std::string& key, const Strings& words) {
    if (isHeld(key, words[0]) && locks_[key].size() > 1) {
        std::ignore = release(key, words[0], words.back());
        return freedInstead;
    }
    if (locks_[key].erase(words[0]) == 0 && !isHeld(key, words[1])) return notHeld;
    locks_[key][words[1]] = {std::stoll(words[2])};
    return handedOver;
}

std::int64_t ModelObjects::acquireFairly(const std::string& key, const Strings& words) {
    const std::string first = head(words[0]);
    const bool isItsTurn = first.empty() || first == words[0] || isHeld(key, words[0]);
    const std::int64_t answer = isItsTurn ? acquire(key, words) : 100;
    if (answer == granted) {
        std::erase(places_, words[0]);
    } else if (words[2] != "0") {
        join(words[0], words[2]);
    }
    return answer;
}

std::int64_t ModelObjects::releaseFairly(const std::string& key, const Strings& words) {
    std::erase(places_, words[0]);
    const bool wasHeld = locks_[key].erase(words[0]) > 0;
    if (locks_[key].empty()) messages.push_back({words.back() + ':' + head(), "0"});
    return wasHeld ? nobodyWoken : notHeld;
}

std::int64_t ModelObjects::handOverFairly(const std::string& key, const Strings& words) {
    if (const std::string first = head(words[1]); !first.empty() && first != words[1] && isHeld(key, words[0])) {
        std::ignore = releaseFairly(key, words);
        return freedInstead;
    }
    const std::int64_t answer = handOver(key, words);
    if (answer == handedOver) std::erase(places_, words[1]);
    return answer;
}

std::int64_t ModelObjects::refresh(const Strings& words) {
    const auto count = std::ranges::count(places_, words[0], clientOf);
    if (count > 0) livingClients_[words[0]] = std::stoll(words[1]);
    return count;
}

void ModelObjects::join(const std::string& owners, const std::string& placeLease) {
    livingClients_[clientOf(owners)] = std::stoll(placeLease);
    std::istringstream stream{owners};
    for (std::string owner; stream >> owner;) {
        if (std::ranges::find(places_, owner) == places_.end()) places_.push_back(owner);
    }
}

std::string ModelObjects::head(const std::string& caller) {
    const bool callerHasPlace = std::ranges::find(places_, caller) != places_.end();
    for (; !places_.empty(); places_.pop_front()) {
        const std::string client = clientOf(places_.front());
        const bool isStray = callerHasPlace && client == clientOf(caller);
        if (places_.front() == caller || (!isStray && livingClients_[client] > 0)) return places_.front();
    }
    return {};
}

}  // namespace kvlease::detail::test
