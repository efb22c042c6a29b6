// Lets the main thread wait for Ctrl+C, or for the end of work on another thread.
#pragma once

namespace ks {

/// Call it before any thread starts. From then on, Ctrl+C and a request to end only reach awaitInterrupt().
void holdInterrupts();
/// False once stopAwaitingInterrupts() was called, on whatever thread.
bool awaitInterrupt();
void stopAwaitingInterrupts();

} // namespace ks
