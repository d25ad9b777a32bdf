import Glibc
import Observation

private class Base { var inherited: AnyObject? }
private final class Derived: Base { var flag = false }
private class GenericBase<Value> { var value: Value? }
private final class GenericDerived<Other>: GenericBase<(Other, AnyObject)> { var other: Other? }

private struct Padded {
  var byte: UInt8 = 1
  var nothing: Void = ()
  var type = Int.self
  var vector = SIMD8<Float>()
  var wide: Int128 = 2
  var long: Float80 = 3
  var time = timespec()
  var half: Bool? = nil
  var object: AnyObject
}

private struct Outer<First> {
  struct Inner<Second> {
    var first: First
    var second: Second
  }
}

extension Dictionary {
  fileprivate struct Entry<Note> {
    var key: Key
    var note: Note
    var value: Value
  }
}

private struct Cursor<Source: Collection> {
  var index: Source.Index
  var element: Source.Iterator.Element?
}

private struct Row<each Column> { var columns: (repeat each Column) }
private struct Slots<let count: Int, Element> { var slots: InlineArray<count, Element> }

@propertyWrapper private struct Tracked<Value> {
  var writes = 0
  var wrappedValue: Value
}

private final class Wrapped { @Tracked var object: AnyObject? = nil }

private final class Mixed {
  var lock = pthread_mutex_t()
  var padded: Padded?
  var cursor: Cursor<[AnyObject]>?
  var row: Row<Int8, String, AnyObject>?
  var entry: [Int8: AnyObject].Entry<String>?
  var inner: Outer<Int8>.Inner<AnyObject>?
  var kind: Outer<Int.Type>.Inner<AnyObject>?
  var slots: Slots<3, AnyObject?>?
}

private actor Worker { nonisolated(unsafe) var object: AnyObject? }
@Observable final class Model { var object: AnyObject? }

func properties() {
  shape("property.pair", Widget()) { $0.link = widget(holding: $0) }
  shape("property.inherited", Derived()) { $0.inherited = $0 }
  shape("property.genericBase", GenericDerived<Int8>()) { $0.value = (1, $0) }
  shape("property.wrapper", Wrapped()) { $0.object = $0 }
  shape("property.actor", Worker()) { $0.object = $0 }
  shape("property.observable", Model()) { $0.object = $0 }
  shape("property.padded", Mixed()) { $0.padded = Padded(object: $0) }
  shape("property.associatedType", Mixed()) { $0.cursor = Cursor(index: 0, element: $0) }
  shape("property.pack", Mixed()) { $0.row = Row(columns: (1, "a", $0)) }
  shape("property.extension", Mixed()) { $0.entry = .init(key: 1, note: "", value: $0) }
  shape("property.nested", Mixed()) { $0.inner = .init(first: 1, second: $0) }
  shape("property.metatypeArgument", Mixed()) { $0.kind = .init(first: Int.self, second: $0) }
  shape("property.inlineArray", Mixed()) { $0.slots = Slots(slots: [nil, nil, $0]) }
  loop("property.tuple") { (flag: true, name: "a", object: $0) }
  loop("property.runtimePack") { Row<Int8, AnyObject, Int>(columns: (1, $0, 2)) }
  loop("property.runtimeCount") { Slots<2, AnyObject?>(slots: [nil, $0]) }
  loop("property.runtimeExtension") { [Int8: AnyObject].Entry(key: 1, note: 2.0, value: $0) }
  shape("property.weaklyWatched", Widget()) { widget in
    widget.link = widget
    Globals.kept.append(WeakListener(listener: widget))
  }
}
