import Synchronization

/// Keeps its value in a stored `wrappedValue`, and doubles it when it is set.
@propertyWrapper struct Doubling {
  var wrappedValue: Int {
    didSet {
      CallCount.add()
      wrappedValue *= 2
    }
  }
}

/// Has two variables of the wrapped type, of which only the second is the value.
@propertyWrapper struct Undoable<Value> {
  private var previous: Value
  private var present: Value

  init(wrappedValue: Value) {
    previous = wrappedValue
    present = wrappedValue
  }

  var projectedValue: Value { previous }

  var wrappedValue: Value {
    get { present }
    set {
      CallCount.add()
      previous = present
      present = newValue
    }
  }
}

/// Keeps its value in an object, as an optional.
@propertyWrapper struct InBox<Value> {
  private final class Box { var value: Value? }

  private let box = Box()
  private let initial: Value

  init(wrappedValue: Value) { initial = wrappedValue }

  var wrappedValue: Value {
    get { box.value ?? initial }
    set {
      CallCount.add()
      box.value = newValue
    }
  }
}

/// Keeps its value in another form, so that only its setter can set it.
@propertyWrapper struct Reversed<Element> {
  private var reversed: ContiguousArray<Element>

  init(wrappedValue: [Element]) { reversed = ContiguousArray(wrappedValue.reversed()) }

  var wrappedValue: [Element] {
    get { reversed.reversed() }
    set { reversed = ContiguousArray(newValue.reversed()) }
  }
}

/// Keeps its value in another form, and adds to what it is given.
@propertyWrapper struct Incrementing {
  private var text: String

  init(wrappedValue: Int) { text = String(wrappedValue) }

  var wrappedValue: Int {
    get { Int(text) ?? 0 }
    set { text = String(newValue + 1) }
  }
}

/// Has one variable of the wrapped type, which is an index and not the value.
@propertyWrapper struct History {
  private var values: [Int]
  private var cursor = 0

  init(wrappedValue: Int) { values = [wrappedValue] }

  var wrappedValue: Int {
    get { values[cursor] }
    set {
      values.append(newValue)
      cursor += 1
    }
  }
}

/// Has a limit that comes before its value, and that changes what the getter gives too.
@propertyWrapper struct Capped {
  private var limit = 10
  private var value: Int

  init(wrappedValue: Int) { value = wrappedValue }

  var projectedValue: Int { limit }

  var wrappedValue: Int {
    get { min(value, limit) }
    set { value = newValue }
  }
}

/// Has one variable that could be the value, beside a flag and a constant bound.
@propertyWrapper struct Kept<Value> {
  private let bounds = 0...10
  private var isEdited = false
  private var value: Value

  init(wrappedValue: Value) { value = wrappedValue }

  var wrappedValue: Value {
    get { value }
    set {
      CallCount.add()
      isEdited = true
      value = newValue
    }
  }
}

/// Has a fallback that comes before its value, and that the getter gives until that is set.
@propertyWrapper struct Defaulted<Value> {
  private var fallback: Value
  private var value: Value?

  init(wrappedValue: Value) { fallback = wrappedValue }

  var projectedValue: Value { fallback }

  var wrappedValue: Value {
    get { value ?? fallback }
    set { value = newValue }
  }
}

/// Stands for a program's global state, which is new in each process.
final class GlobalTable: Sendable {
  @TaskLocal static var current = GlobalTable()

  let values = Mutex<[Int: Int]>([:])
  let override = Mutex<Int?>(nil)

  static func withNew<Result>(_ body: () throws -> Result) rethrows -> Result {
    try $current.withValue(GlobalTable(), operation: body)
  }
}

/// Has one variable of the wrapped type, which is an index into global state.
@propertyWrapper struct InTable {
  private(set) var projectedValue: Int

  init(wrappedValue: Int) {
    projectedValue = GlobalTable.current.values.withLock { $0.count }
    self.wrappedValue = wrappedValue
  }

  /// A real table would trap on a wrong index. This one gives the index back, to be noticed.
  var wrappedValue: Int {
    get { GlobalTable.current.values.withLock { $0[projectedValue] } ?? projectedValue }
    set { GlobalTable.current.values.withLock { $0[projectedValue] = newValue } }
  }
}

/// Has one variable of the wrapped type, which the getter gives until global state is set.
@propertyWrapper struct Overridable {
  private(set) var projectedValue: Int

  init(wrappedValue: Int) { projectedValue = wrappedValue }

  var wrappedValue: Int {
    get { GlobalTable.current.override.withLock { $0 } ?? projectedValue }
    set { GlobalTable.current.override.withLock { $0 = newValue } }
  }
}
