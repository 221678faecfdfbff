#include "config_file/yaml.hpp"

#include "config_file/placeholders.hpp"
#include "config_file/strings.hpp"
#include "core/text.hpp"

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <map>
#include <set>
#include <sstream>
#include <system_error>
#include <utility>

namespace kvlease::detail::config_file {

namespace {

constexpr std::size_t mostValues = 50'000;
constexpr std::size_t deepestNesting = 64;
/// JSON needs three marks for each value.
constexpr std::size_t mostPunctuation = 3 * mostValues;

/// yaml-cpp scans a `[]` or `{}` to its end before it reports any of it, and keeps hundreds of bytes for each mark.
std::size_t countPunctuation(std::string_view text) {
    std::size_t count = 0;
    for (std::size_t index = 0; index < text.size(); ++index) {
        const std::string_view next = text.substr(index + 1, 1);
        const bool startsItem = text[index] == '-' && !std::ranges::any_of(next, isNameCharacter);
        if (startsItem || contains("[]{},:?&*!\"'", text.substr(index, 1))) ++count;
    }
    return count;
}

/// Empty for no tag, and for YAML's own tags, which change nothing here.
std::string bareTag(std::string_view tag) {
    static const std::set<std::string_view> neutral{"?", "str", "int", "bool", "float", "seq", "map", "set"};
    for (const std::string_view prefix : {"tag:yaml.org,2002:", "!"}) {
        if (tag.starts_with(prefix)) tag.remove_prefix(prefix.size());
    }
    return std::string{neutral.contains(tag) ? "" : tag};
}

/// Refuses a repeated key, and replaces `<<` with those of its entries that the mapping lacks.
void settleKeys(Value& mapping) {
    std::set<std::string> keys;
    for (const Value& entry : mapping.children) {
        if (!keys.insert(entry.key).second) entry.refuse("is given twice");
    }
    const auto mergeKey = std::ranges::find(mapping.children, "<<", &Value::key);
    if (mergeKey == mapping.children.end()) return;
    const std::vector<Value> sources = mergeKey->kind == Value::Kind::list ? mergeKey->items() : std::vector{*mergeKey};
    mapping.children.erase(mergeKey);
    for (const Value& source : sources) {
        for (const Value& entry : source.entries()) {
            if (keys.insert(entry.key).second) mapping.children.push_back(entry);
        }
    }
}

/// Builds from the parser's events, so that limits apply before memory is spent.
class TreeBuilder final : public YAML::EventHandler {
public:
    /// `text` starts on `firstLine` of the file. Without one it has no lines of its own, and all of it is at `origin`.
    TreeBuilder(std::string_view text, Place origin, std::optional<int> firstLine)
        : text_{text}, origin_{std::move(origin)}, firstLine_{firstLine} {
        for (std::size_t index = 0; index < text.size(); ++index) {
            if (text[index] == '\n') lineStarts_.push_back(index + 1);
        }
    }

    [[nodiscard]] Place placeOf(const YAML::Mark& mark) const {
        return firstLine_ && !mark.is_null() ? Place{origin_.file, *firstLine_ + mark.line} : origin_;
    }

    [[nodiscard]] std::vector<Value> takeDocuments() { return std::move(documents_); }

    void OnDocumentStart(const YAML::Mark& mark) override {
        // At a stray comma, yaml-cpp reports empty documents without end.
        if (std::exchange(documentStart_, mark.pos) == mark.pos) throw YAML::ParserException{mark, "stray punctuation"};
    }
    void OnDocumentEnd() override {}
    void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
        add(make(Value::Kind::null, mark, ""), anchor);
    }
    void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
        const auto anchored = anchors_.find(anchor);
        if (anchored == anchors_.end()) placeOf(mark).refuse("an alias refers to the value that holds it");
        Value copy = anchored->second;
        copy.place = placeOf(mark);
        charge(copy, copy.place, open_.size());
        add(std::move(copy), YAML::NullAnchor);
    }
    void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  const std::string& text) override {
        Value value = make(Value::Kind::scalar, mark, tag);
        value.scalar = unmaskPlaceholders(text);
        value.unquoted = tag == "?";
        if (firstLine_ && !value.unquoted && startsLiteralBlock(mark)) value.blockLine = value.place.line + 1;
        add(std::move(value), anchor);
    }
    void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                         YAML::EmitterStyle::value /*style*/) override {
        open_.push_back({make(Value::Kind::list, mark, tag), anchor});
    }
    void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                    YAML::EmitterStyle::value /*style*/) override {
        open_.push_back({make(Value::Kind::mapping, mark, tag), anchor});
    }
    void OnSequenceEnd() override { close(); }
    void OnMapEnd() override {
        settleKeys(open_.back().value);
        close();
    }

private:
    struct Collection {
        Value value;
        YAML::anchor_t anchor;
        /// A mapping's key that still waits for its value.
        std::optional<Value> key;
    };

    /// The parser does not report a scalar's style.
    [[nodiscard]] bool startsLiteralBlock(const YAML::Mark& mark) const {
        const std::size_t start = lineStarts_.at(static_cast<std::size_t>(mark.line));
        constexpr std::size_t roomForTagAndAnchor = 256;
        const std::string_view ahead =
            text_.substr(std::min(start + static_cast<std::size_t>(mark.column), text_.size()), roomForTagAndAnchor);
        const std::size_t style = ahead.find_first_of("|>\"'\n");
        return style != std::string_view::npos && ahead[style] == '|';
    }

    Value make(Value::Kind kind, const YAML::Mark& mark, std::string_view tag) {
        Value value{.kind = kind, .place = placeOf(mark), .tag = bareTag(tag)};
        charge(value, value.place, open_.size());
        return value;
    }

    // NOLINTNEXTLINE(misc-no-recursion): bounded by deepestNesting
    void charge(const Value& value, const Place& place, std::size_t depth) {
        bytes_ += value.key.size() + value.tag.size() + value.scalar.size();
        if (++values_ > mostValues || bytes_ > sizeLimit) place.refuse("too much data, counting what aliases repeat");
        if (depth > deepestNesting) place.refuse("values are nested too deeply");
        for (const Value& child : value.children) charge(child, place, depth + 1);
    }

    void close() {
        Collection collection = std::move(open_.back());
        open_.pop_back();
        add(std::move(collection.value), collection.anchor);
    }

    void add(Value value, YAML::anchor_t anchor) {
        if (anchor != YAML::NullAnchor) {
            charge(value, value.place, open_.size());
            anchors_[anchor] = value;
        }
        if (open_.empty()) {
            anchors_.clear();
            if (value.isSet()) documents_.push_back(std::move(value));
        } else if (open_.back().value.kind == Value::Kind::list) {
            open_.back().value.children.push_back(std::move(value));
        } else {
            addToMapping(open_.back(), std::move(value));
        }
    }

    static void addToMapping(Collection& mapping, Value value) {
        if (!mapping.key) {
            if (!value.children.empty()) value.place.refuse("a key must be text; quote a value that starts with {");
            mapping.key = std::move(value);
            return;
        }
        value.key = std::move(mapping.key->scalar);
        value.place = mapping.key->place;
        mapping.key.reset();
        mapping.value.children.push_back(std::move(value));
    }

    std::string_view text_;
    Place origin_;
    std::optional<int> firstLine_;
    std::vector<std::size_t> lineStarts_{0};
    std::vector<Collection> open_;
    std::map<YAML::anchor_t, Value> anchors_;
    std::vector<Value> documents_;
    int documentStart_ = -1;
    std::size_t values_ = 0;
    std::size_t bytes_ = 0;
};

std::vector<Value> parse(std::string_view text, const Place& origin, std::optional<int> firstLine) {
    if (text.size() > sizeLimit) origin.refuse("a configuration must not be larger than 1 MiB");
    if (countPunctuation(text) > mostPunctuation) {
        origin.refuse(fmt::format("too much punctuation: at most {} brackets, quotes and the like", mostPunctuation));
    }
    std::string masked = maskPlaceholders(text);
    // yaml-cpp lets an unclosed quote swallow the rest of a text that ends in a line break, but not in a comment.
    const std::size_t end = masked.find_last_not_of(" \t");
    if (end != std::string::npos && masked[end] == '\n') masked.erase(end + 1).push_back('#');
    TreeBuilder builder{masked, origin, firstLine};
    std::istringstream stream{masked};
    try {
        YAML::Parser parser{stream};
        while (parser.HandleNextDocument(builder)) {
        }
    } catch (const YAML::Exception& error) {
        // What follows the colon is quoted from the input.
        builder.placeOf(error.mark)
            .refuse(fmt::format("not valid YAML ({}); look here and just above for uneven indentation, tabs, no-break "
                                "spaces, // comments and missing quotes",
                                splitOnce(error.msg, ":").first));
    }
    return builder.takeDocuments();
}

}  // namespace

std::vector<Value> parseYaml(std::string_view text, const Place& file) { return parse(text, file, 1); }

std::vector<Value> parseEmbeddedYaml(const Value& string) {
    return parse(string.text(), string.place, string.blockLine);
}

std::vector<Value> parseYamlFile(const std::string& path, const Place& namedAt) {
    std::ifstream file{path, std::ios::binary};
    std::string text(sizeLimit + 1, '\0');
    file.read(text.data(), static_cast<std::streamsize>(text.size()));
    if (!file.is_open() || file.bad()) {
        const std::string reason = std::generic_category().message(errno);
        namedAt.refuse(fmt::format("cannot read {}: {}", *namedAt.file == path ? "the file" : path, reason));
    }
    text.resize(static_cast<std::size_t>(file.gcount()));
    return parseYaml(text, {std::make_shared<const std::string>(path)});
}

}  // namespace kvlease::detail::config_file
