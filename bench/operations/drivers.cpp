#include "operations/drivers.hpp"

#include "floor/floor.hpp"
#include "harness/async_caller.hpp"
#include "harness/meter.hpp"
#include "harness/suite.hpp"

#include <kvlease/client.hpp>

#include <utility>
#include <vector>

namespace kvlease::bench {
namespace {

Tally onEventLoop(const Run& run, const std::vector<Cycle>& cycles, boost::asio::io_context& loop) {
    for (const Step& step : cycles.front()) require(step.start != nullptr, "this operation can only block");
    return measure(run, [&](std::span<Stopwatch> stopwatches) {
        std::vector<AsyncCaller> callers;
        callers.reserve(cycles.size());
        for (std::size_t index = 0; index < cycles.size(); ++index) {
            callers.emplace_back(loop, cycles[index], stopwatches[index]).proceed();
        }
        loop.run();
    });
}

Tally measureLibrary(const Run& run, const Recipe& recipe, const ExclusiveWork& work) {
    boost::asio::io_context loop{1};
    const Client client = Client::create(run.config());
    std::vector<Cycle> cycles;
    cycles.reserve(run.shape.callers);
    for (std::size_t index = 0; index < run.shape.callers; ++index)
        cycles.push_back(recipe({client, run, work, index}));

    if (run.shape.wholeCycles) {
        require(cycles.size() == 1 && !run.shape.asynchronous, "whole cycles are for one blocking caller");
        return measureWholeCycles(run, [&] { perform(cycles.front()); });
    }
    if (run.shape.asynchronous) return onEventLoop(run, cycles, loop);
    return measureThreads(
        run, [&](std::size_t index, Stopwatch& stopwatch) { stopwatch.repeat([&] { perform(cycles[index]); }); });
}

}  // namespace

Operation repeating(Recipe recipe) {
    return [recipe = std::move(recipe), work = ExclusiveWork{}](const Run& run) {
        return run.options.floor ? measureFloor(run, recipe, work) : measureLibrary(run, recipe, work);
    };
}

}  // namespace kvlease::bench
