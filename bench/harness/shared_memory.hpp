#pragma once

#include <sys/mman.h>

#include <cerrno>
#include <memory>
#include <new>
#include <system_error>
#include <type_traits>

namespace kvlease::bench {

/// A `T` that this process shares with those it forks afterwards.
template <class T>
[[nodiscard]] std::shared_ptr<T> makeSharedAcrossFork() {
    static_assert(std::is_trivially_destructible_v<T>);
    void* memory = mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::system_error{errno, std::generic_category(), "mmap"};
    return {new (memory) T{}, [](T* value) { munmap(value, sizeof(T)); }};
}

}  // namespace kvlease::bench
