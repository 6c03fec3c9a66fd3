#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "frontend/code_object/value_type.h"

// Numbers as users type them, to the bytes that kernels read. The functions that read text throw InputError.
namespace gcnsim::frontend {

// The bytes of a comma list of numbers, as consecutive elements of `type`. A lone number fills one whole element.
std::string encode_elements(std::string_view numbers, const ValueType& type);

// The bytes of "3", "1,2,3,4", "float4:1", "{1, 2.5}", "{int:1, float:2.5}" or "hex:0100". Where neither the text
// nor `declared` gives a type, a number is an integer or a float, as it is written, of `untyped_bytes`.
std::string encode_value(std::string_view text, const std::optional<ValueType>& declared, std::uint32_t untyped_bytes);

// The text that encode_value turns into exactly these bytes: numbers where they can say it, else hexadecimal.
std::string value_text(std::string_view bytes, const std::optional<ValueType>& declared);

// Whether encode_value would take it for an integer merely by its looks.
bool is_bare_integer(std::string_view text);

// Throws InputError if there is no such type.
ValueType parse_type(std::string_view name);

}  // namespace gcnsim::frontend
