// Just enough JSON to read the arena's messages, since a build cannot download a library.
// It trusts its input: the arena sends valid JSON, and no string with an escape in it.
#pragma once

#include <cstdlib>
#include <string>
#include <vector>

struct Json {
  double number = 0;
  std::string text;
  std::vector<Json> items;        // Of a list, or the values of an object.
  std::vector<std::string> keys;  // Of an object.

  const Json& operator[](const std::string& key) const {
    static const Json missing;
    for (size_t i = 0; i < keys.size(); ++i)
      if (keys[i] == key) return items[i];
    return missing;
  }

  // Reads one value, and leaves `at` behind it.
  static Json read(const char*& at) {
    Json value;
    skip(at);
    if (*at == '{' || *at == '[') {
      const bool object = *at++ == '{';
      for (skip(at); *at != '}' && *at != ']'; skip(at)) {
        if (object) value.keys.push_back(read(at).text);
        value.items.push_back(read(at));
      }
      ++at;
    } else if (*at == '"') {
      while (*++at != '"') value.text += *at;
      ++at;
    } else {
      value.number = *at == 't' ? 1 : std::strtod(at, nullptr);
      while (*at != ',' && *at != '}' && *at != ']') ++at;
    }
    return value;
  }

 private:
  static void skip(const char*& at) {
    while (*at == ' ' || *at == ',' || *at == ':') ++at;
  }
};
