#pragma once

// The whole blocking API. Include <kvlease/asio.hpp> instead to also pass Asio completion tokens.

#include <kvlease/client.hpp>
#include <kvlease/config.hpp>
#include <kvlease/duration.hpp>
#include <kvlease/error.hpp>
#include <kvlease/lease.hpp>
