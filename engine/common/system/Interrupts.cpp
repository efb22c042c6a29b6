#include "engine/common/system/Interrupts.h"

#include <csignal>
#include <initializer_list>

#include <pthread.h>

namespace ks {
namespace {

constexpr int workHasEnded = SIGUSR1;
pthread_t waiter;

sigset_t heldSignals()
{
    sigset_t signals;
    sigemptyset(&signals);
    for (const int number : {SIGINT, SIGTERM, workHasEnded})
        sigaddset(&signals, number);
    return signals;
}

} // namespace

void holdInterrupts()
{
    const sigset_t signals = heldSignals();
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    waiter = pthread_self();
}

bool awaitInterrupt()
{
    const sigset_t signals = heldSignals();
    int number = 0;
    return sigwait(&signals, &number) == 0 && number != workHasEnded;
}

void stopAwaitingInterrupts()
{
    pthread_kill(waiter, workHasEnded);
}

} // namespace ks
