#include "config_file/settings.hpp"
#include "config_file/spring.hpp"
#include "config_file/yaml.hpp"
#include "core/text.hpp"

#include <kvlease/config.hpp>
#include <kvlease/error.hpp>

namespace kvlease {

namespace {

using namespace detail::config_file;

Config load(const std::vector<Value>& documents, const Place& file, std::string_view profile) {
    if (isSpringFile(documents)) return readSpringFile(documents, file, profile);
    if (!profile.empty()) file.refuse("a profile is named, but this is not a Spring file");
    return readSettings(documents, file, {});
}

}  // namespace

Config Config::fromFile(const std::string& path, std::string_view profile) {
    // Errors repeat the path, and either of these may hold a password.
    if (detail::contains(path, "://") || detail::contains(path, "\n")) {
        throw Error{errc::invalidConfig, "fromFile takes a path; use fromUrl for a URL, and fromYaml for text"};
    }
    const Place file{std::make_shared<const std::string>(path)};
    return load(parseYamlFile(path, file), file, profile);
}

Config Config::fromYaml(std::string_view text, std::string_view profile) {
    const Place file{std::make_shared<const std::string>("<text>")};
    return load(parseYaml(text, file), file, profile);
}

}  // namespace kvlease
