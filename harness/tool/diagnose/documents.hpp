#pragma once

#include <filesystem>

#include "harness/tool/diagnose/diagnosis.hpp"

// The JSON forms of a trace and of a diagnosis.
namespace headway::diagnosis {

std::string trace_document(Trace trace);
/// Throws an InputError that names the file and the cause.
Trace load_trace(const std::filesystem::path& path);

std::string diagnosis_document(const Trace& trace, const Diagnosis& diagnosis);

}  // namespace headway::diagnosis
