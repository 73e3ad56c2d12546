/* The protocol of safepoints.cpp, for the Spin model checker. Each inline has the name of the C++
 * function that it stands for. docs/safepoints.md says what is checked and what is left out.
 *
 * Memory is x86's total store order: a store waits in its thread's buffer, and a load may overtake
 * it. A sequentially consistent store is a store and then a fence. No thread loads a word that it
 * stores to, so the buffers need no forwarding. */

#ifndef THREADS
#define THREADS 2
#endif

/* -DWITHOUT=fence_after_running, for one, takes that fence out. */
#define fence_after_running 1
#define fence_after_stopping 2
#define fence_after_holding 3
#ifndef WITHOUT
#define WITHOUT 0
#endif

/* Others only ask whether a thread is running, so `stopped` and `blocked` are `safe` here. */
#define safe 0
#define running 1
#define state_word(thread) (thread)
#define hold_word(thread) (THREADS + (thread))
#define is_running(thread) (memory[state_word(thread)] == running)
#define is_held(thread) memory[hold_word(thread)]

bit memory[2 * THREADS];
chan buffer[THREADS] = [2] of { byte, bit };

bool turn_mutex, sleep_mutex;
bool registered[THREADS];
/* Asleep on Safepoints::arrived_, and on Safepoints::released_. */
bool awaits_arrival, awaits_release[THREADS];

/* No part of the protocol: the threads that a stop or a handshake believes to be held. */
bool examined[THREADS];

#define me (_pid)
#define each(thread) for (thread : 0 .. THREADS - 1)
hidden byte scratch;

inline store(word, value, fence) {
  buffer[me] ! word, value;
  if
  :: WITHOUT == fence
  :: WITHOUT != fence && len(buffer[me]) == 0
  fi
}

/* These are atomic read-modify-writes, which drain the buffer. */
inline lock(mutex) { atomic { !mutex && len(buffer[me]) == 0; mutex = true } }
inline unlock(mutex) { atomic { len(buffer[me]) == 0; mutex = false } }

/* Spins, or sleeps on a condition variable. There is no timeout to make up for a lost wake-up. */
inline await(condition, asleep) {
  if
  :: condition
  :: lock(sleep_mutex);
     do
     :: condition -> break
     :: else -> atomic { asleep = true; sleep_mutex = false }; !asleep; lock(sleep_mutex)
     od;
     unlock(sleep_mutex)
  fi
}

inline stop_running() {
  store(state_word(me), safe, fence_after_stopping);
  if
  :: is_held(me) -> lock(sleep_mutex); awaits_arrival = false; unlock(sleep_mutex)
  :: else
  fi
}

inline await_release() { await(!is_held(me), awaits_release[me]) }

inline start_running() {
  do
  :: store(state_word(me), running, fence_after_running);
     if
     :: is_held(me) -> stop_running(); await_release()
     :: else -> break
     fi
  od
}

inline respond() {
  if
  :: is_held(me) -> stop_running(); await_release(); start_running()
  :: else
  fi
}

/* Turn::Turn. A try_lock may fail even if the mutex is free. */
inline take_turn() {
  if
  :: lock(turn_mutex)
  :: stop_running(); lock(turn_mutex); start_running()
  fi
}

#define everybody THREADS
#define is_target(thread) \
  (thread != me && registered[thread] && (target == everybody || target == thread))
#define if_target(thread, step) if :: is_target(thread) -> step :: else fi

/* Stop::Stop if the target is everybody, and otherwise Turn::handshake. */
inline hold() {
  each(other) { if_target(other, store(hold_word(other), true, fence_after_holding)) };
  each(other) {
    if_target(other, await(!is_running(other), awaits_arrival); examined[other] = true)
  }
}

inline release() {
  d_step { each(scratch) { examined[scratch] = false }; skip };
  lock(sleep_mutex);
  each(other) { if_target(other, is_held(other) = false) };
  unlock(sleep_mutex);
  d_step { each(scratch) { awaits_release[scratch] = false }; skip }
}

inline set_registered(value) { lock(turn_mutex); registered[me] = value; unlock(turn_mutex) }

/* Any thread may exit at any time, so one that sleeps for ever is left over as a deadlock. */
active [THREADS] proctype participant() {
  byte target, other;
  set_registered(true);
  start_running();
  do
  :: assert(!examined[me]) /* Touches the heap. */
  :: respond()
  :: stop_running(); start_running() /* A safe region. */
  :: take_turn();
     select (target : 0 .. THREADS);
     hold();
     release();
     atomic { target = 0; other = 0 }; /* Fewer states to search. */
     unlock(turn_mutex)
  :: break
  od;
  stop_running();
  set_registered(false)
}

active [THREADS] proctype store_buffer() {
  byte word;
  bit value;
end:
  do
  :: d_step { buffer[_pid - THREADS] ? word, value; memory[word] = value; word = 0; value = 0 }
  od
}
