#!lua flags=allow-oom
-- The log is one hash, so that a slot's move takes all of it at once:
--   state     JSON, as create shows it
--   manifest  the root of the tree that the entries up to state.base were folded into
--   e<n>      entry n, which begins with the token of entry n-1
--   g<n>      the blobs that fold n made garbage
-- Each verb may be repeated. It runs when memory is full too, so that reads go on.

local key, verb, me = KEYS[1], ARGV[1], ARGV[2]
local FORMAT, TOKEN_LENGTH = 1, 16
-- In milliseconds.
local LOCK_LIFE, TURN_LIFE, FOLDER_LIFE, LEASE_LIFE, LEASE_RENEWAL = 2000, 50, 5000, 60000, 1000

local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local stored = redis.call('HGET', key, 'state')
local state = stored and cjson.decode(stored)

local function save() redis.call('HSET', key, 'state', cjson.encode(state)) end

-- A right is 'lock' (to append), 'turn' (to take the lock next) or 'folder'.
local function isOthers(right)
  local holder = state[right]
  return holder and holder.id ~= me and holder.ends > now
end

local function take(right, life) state[right] = {id = me, ends = now + life} end

local function isMine(right) return state[right] and state[right].id == me end

local function release(right)
  if isMine(right) then state[right] = nil end
end

local function tokenOf(n)
  if n == state.head then return state.token end
  local following = redis.call('HGET', key, 'e' .. (n + 1))
  return following and string.sub(following, 1, TOKEN_LENGTH)
end

local function trimThrough(last)
  for n = state.trimmed + 1, last do redis.call('HDEL', key, 'e' .. n) end
  state.trimmed = math.max(state.trimmed, last)
end

-- oldestFold is the oldest whose tree a live process may be reading.
local function oldestFold()
  local oldest = state.folds
  for _, lease in pairs(state.leases) do
    if lease.ends > now then oldest = math.min(oldest, lease.fold) end
  end
  return oldest
end

local function isAbandoned(run)
  local lease = state.leases[run.owner]
  return not lease or lease.ends <= now
end

local function ownsRun(name) return state.runs[name] and state.runs[name].owner == me end

local verbs = {}

function verbs.create(id, token)
  if not state then
    state = {
      format = FORMAT, id = id, manifest = '',
      head = 0, token = token, base = 0, trimmed = 0,
      folds = 0, collected = 0,
      leases = {}, -- by process: the oldest fold that it reads
      runs = {}, -- blobs that are being written, and that no entry lists yet
    }
  end
  save()
  return state.id
end

function verbs.follow(position, manifest, fold, wantsLock)
  position, fold = tonumber(position), math.min(tonumber(fold), state.folds)
  local lease, locked = state.leases[me], false
  local changed = not lease or lease.fold ~= fold or lease.ends < now + LEASE_LIFE - LEASE_RENEWAL
  if changed then state.leases[me] = {fold = fold, ends = now + LEASE_LIFE} end
  if wantsLock == '1' and not isOthers('turn') then
    changed, locked = true, not isOthers('lock')
    release('turn')
    if locked then take('lock', LOCK_LIFE) else take('turn', TURN_LIFE) end
  elseif wantsLock == '1' then
    -- A holder that asks again must not wait for those who wait for it.
    locked = isMine('lock') and state.lock.ends > now
  end
  if changed then save() end

  local abandoned = false
  for _, run in pairs(state.runs) do abandoned = abandoned or isAbandoned(run) end
  if position < state.trimmed or position > state.head then position = state.base end
  local entries = {}
  for n = position + 1, state.head do entries[n - position] = redis.call('HGET', key, 'e' .. n) end
  return {
    state.id, position, entries, state.token,
    state.manifest, state.manifest ~= manifest and redis.call('HGET', key, 'manifest') or '',
    locked and 1 or 0, abandoned and 1 or 0, state.collected < oldestFold() and 1 or 0,
  }
end

-- append adds the entry after a position, and takes over its runs. Without an
-- entry, it only confirms that the position still has its token.
function verbs.append(position, previous, token, entry, ...)
  position = tonumber(position)
  release('lock')
  local outcome = 'ok'
  if entry == '' then
    if tokenOf(position) ~= previous then outcome = 'moved' end
  elseif state.head ~= position or state.token ~= previous then
    if tokenOf(position + 1) ~= token then outcome = 'moved' end
  else
    for _, run in ipairs({...}) do
      if not ownsRun(run) then outcome = 'reaped' end
    end
    if outcome == 'ok' then
      for _, run in ipairs({...}) do state.runs[run] = nil end
      state.head, state.token = position + 1, token
      redis.call('HSET', key, 'e' .. state.head, previous .. entry)
    end
  end
  save()
  return outcome
end

function verbs.renew()
  if isMine('lock') then take('lock', LOCK_LIFE) end
  if isMine('folder') then take('folder', FOLDER_LIFE) end
  if state.leases[me] then state.leases[me].ends = now + LEASE_LIFE end
  save()
  return 'ok'
end

-- reserve says how many blobs a run may have, before they are written.
function verbs.reserve(run, count, isNew)
  if not ownsRun(run) and (state.runs[run] or isNew ~= '1') then return 'reaped' end
  state.runs[run] = {owner = me, count = tonumber(count)}
  save()
  return 'ok'
end

function verbs.abandon(run)
  if ownsRun(run) then state.runs[run].owner = '' end
  save()
  return 'ok'
end

-- sweep forgets a run whose blobs are deleted, and returns another that is abandoned, which nobody can publish from now on.
function verbs.sweep(done)
  state.runs[done] = nil
  local found = false
  for name, run in pairs(state.runs) do
    if isAbandoned(run) then
      run.owner, found = '', {name, run.count}
      break
    end
  end
  save()
  return found
end

-- claim starts a fold, unless another process is at it.
function verbs.claim()
  if isOthers('folder') then return false end
  take('folder', FOLDER_LIFE)
  for id, lease in pairs(state.leases) do
    if lease.ends <= now then state.leases[id] = nil end
  end
  save()
  return 'ok'
end

function verbs.unclaim()
  release('folder')
  save()
  return 'ok'
end

-- fold swaps the manifest. The entries that it covers stay for a while, for the processes that have yet to read them.
function verbs.fold(replaced, run, position, token, manifest, garbage)
  position = tonumber(position)
  release('folder')
  if state.manifest == replaced and tokenOf(position) == token and ownsRun(run) then
    state.runs[run] = nil
    trimThrough(state.base)
    state.manifest, state.base, state.folds = run, position, state.folds + 1
    redis.call('HSET', key, 'manifest', manifest, 'g' .. state.folds, garbage)
  end
  save()
  return state.manifest == run and 'ok' or 'moved'
end

-- collect notes that a fold's garbage is deleted, and returns the next that may be.
function verbs.collect(done)
  if tonumber(done) == state.collected + 1 then
    state.collected = state.collected + 1
    redis.call('HDEL', key, 'g' .. state.collected)
  end
  if state.collected == state.folds then trimThrough(state.base) end
  save()
  local fold = state.collected + 1
  return fold <= oldestFold() and {fold, redis.call('HGET', key, 'g' .. fold)}
end

function verbs.leave()
  release('lock')
  release('folder')
  state.leases[me] = nil
  save()
  return 'ok'
end

if not state and verb ~= 'create' then return redis.error_reply('NODATABASE') end
if state and state.format ~= FORMAT then return redis.error_reply('NEWERFORMAT') end
return verbs[verb](unpack(ARGV, 3))
