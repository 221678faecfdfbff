#pragma once

#include "stock.hpp"

#include <chrono>
#include <optional>

namespace flash_sale {

/// How long a dead seller can keep the others waiting.
inline constexpr std::chrono::seconds leaseTime{2};

/// Each of these sells until no ticket is left.
void sellWithoutLock(const StockAddress& address);

/// The first seller to find `crashAt` tickets left gets SIGKILL while it holds the lock.
void sellWithLock(const StockAddress& address, std::optional<int> crashAt = {});

}  // namespace flash_sale
