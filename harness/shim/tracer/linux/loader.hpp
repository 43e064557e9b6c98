#pragma once

// The dynamic loader, as it is behind the tracer's own dlsym.
namespace headway::tracer {

using FindSymbol = void* (*)(void*, const char*);

/// The dlsym that the program would have had: another preloaded layer's, or the C library's.
FindSymbol next_dlsym();

/// A function of the driver itself, past any layer. Null where it is missing, or the driver is not loaded.
void* driver_function(const char* symbol);

/// What a reference to the symbol would have been bound to without the tracer. Null if there is nothing.
void* next_definition(const char* symbol);

bool is_in_tracer(const void* address);

}  // namespace headway::tracer
