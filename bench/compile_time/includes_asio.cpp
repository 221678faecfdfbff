// The yardstick for takes_lock.cpp: Asio's header and nothing else.

#include <boost/asio.hpp>
