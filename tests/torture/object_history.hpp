#pragma once

#include "torture/checker.hpp"

namespace kvlease::torture {

/// The calls on one object, and the faults that may excuse an anomaly among them.
struct ObjectHistory {
    /// The last fault that may have erased `call`'s write from the master that answered at `time`.
    [[nodiscard]] std::optional<Excuse> erasureOf(const Call& call, Millis time) const;
    /// The last loss that may have taken the hold of `call`, while its holder could not yet know at `time`.
    [[nodiscard]] std::optional<Excuse> unnoticedLossOf(const Call& call, Millis time) const;
    /// The last fault of `call`'s client, or else of the servers, that may have held the call up before `time`.
    [[nodiscard]] std::optional<Excuse> disturbanceOf(const Call& call, Millis time, const char* reason) const;

    const History& history;
    std::string name;
    std::vector<Loss> losses;
    /// In the order in which they returned.
    std::vector<const Call*> calls;
};

void checkHolders(const ObjectHistory& object, Verdict& verdict);
void checkEarlyLosses(const ObjectHistory& object, Verdict& verdict);
void checkFencingTokens(const ObjectHistory& object, Verdict& verdict);
void checkFairOrder(const ObjectHistory& object, Verdict& verdict);

void checkCount(const ObjectHistory& object, Verdict& verdict);
void checkPermitTotal(const ObjectHistory& object, Verdict& verdict);
void checkRate(const ObjectHistory& object, Verdict& verdict);

}  // namespace kvlease::torture
