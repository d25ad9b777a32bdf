#if canImport(Darwin)
  import Darwin
#elseif canImport(Glibc)
  import Glibc
#else
  import Musl
#endif

/// One of a fixed set of locks that all objects share, so that no object pays for one of its own.
///
/// Two objects may get the same lock, so code that holds one must never take another, and must not
/// run or release anything of the user's. These are pthread mutexes because ThreadSanitizer does
/// not understand `Synchronization.Mutex`.
///
/// Sharing it is safe: it is only a pointer to a mutex that is never freed.
struct Lock: @unchecked Sendable {
  private static let count = 256
  /// Keeps each lock in a cache line of its own.
  private static let spacing = 128

  private static let first: Lock = {
    let table = UnsafeMutableRawPointer.allocate(byteCount: count * spacing, alignment: spacing)
    let locks = (0..<count).map { Lock(at: table + $0 * spacing) }
    return locks[0]
  }()

  private let mutex: UnsafeMutablePointer<pthread_mutex_t>

  /// The lock that guards an object.
  init(for object: AnyObject) {
    let address = UInt(bitPattern: ObjectIdentifier(object))
    // The low four bits of an address are zero. The page number is mixed in, so that objects at
    // the same offset of different pages get different locks.
    let index = Int((address >> 4 ^ address >> 12) % UInt(Self.count))
    mutex = (UnsafeMutableRawPointer(Self.first.mutex) + index * Self.spacing)
      .assumingMemoryBound(to: pthread_mutex_t.self)
  }

  /// A lock that is shared with nothing, for state that lasts as long as the process.
  init() { self.init(at: .allocate(byteCount: Self.spacing, alignment: Self.spacing)) }

  private init(at memory: UnsafeMutableRawPointer) {
    mutex = memory.initializeMemory(as: pthread_mutex_t.self, to: pthread_mutex_t())
    pthread_mutex_init(mutex, nil)
  }

  func acquire() { pthread_mutex_lock(mutex) }

  func release() { pthread_mutex_unlock(mutex) }

  @inline(__always)
  func callAsFunction<Result>(_ body: () -> Result) -> Result {
    acquire()
    defer { release() }
    return body()
  }
}

/// One object for each thread, made when the thread first asks for it.
struct ThreadLocal<Value: AnyObject>: Sendable {
  private let key: pthread_key_t

  init() { key = makeKey() }

  @inline(__always)
  func value(or make: () -> Value) -> Value {
    if let stored = pthread_getspecific(key) {
      return Unmanaged.fromOpaque(stored).takeUnretainedValue()
    }
    let value = make()
    pthread_setspecific(key, Unmanaged.passRetained(value).toOpaque())
    return value
  }
}

private func makeKey() -> pthread_key_t {
  var key = pthread_key_t()
  pthread_key_create(&key) { argument in
    // The argument is optional in glibc's declaration, and not in Darwin's.
    let stored: UnsafeMutableRawPointer? = argument
    if let stored { Unmanaged<AnyObject>.fromOpaque(stored).release() }
  }
  return key
}
