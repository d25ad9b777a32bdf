enum Failure: Error {
  case cancelled
  case because(Widget)
}

/// Its tag fits in the spare bits of a pointer.
enum Packed {
  case first(Widget)
  case second(AnyObject)
  case small(Int32)
  case empty, otherEmpty
}

/// An integer has no spare bits, so its tag takes a byte of its own.
enum Tagged {
  case number(UInt)
  case object(AnyObject)
}

private enum Wide {
  case text(String)
  case action(() -> Void)
  case pair(Bool, Packed)
  case nested(Packed?, Widget)
  case nothing(Void)
}

private enum Either<Left, Right> {
  case left(Left)
  case right(Right)
  case neither
}

private indirect enum Tree<Leaf> {
  case leaf(Leaf)
  case branch(Tree, Tree)
}

struct WeakListener {
  weak var listener: (any Listener)?
  var object: AnyObject?
}

/// Each of these keeps "no value" in a different member's spare patterns.
private struct WithEnum<Member> {
  var object: AnyObject?
  var member: Member
}

private struct PackedAndObject {
  var object: AnyObject
  var packed: Packed
}

func enums() {
  loop("enum.packedFirst") { Packed.first(widget(holding: $0)) }
  loop("enum.packedSecond") { Packed.second($0) }
  loop("enum.tagged") { Tagged.object($0) }
  loop("enum.closure") { object in Wide.action { use(object) } }
  loop("enum.packedInPacked") { Wide.pair(true, .second($0)) }
  loop("enum.optionalInPacked") { Wide.nested(nil, widget(holding: $0)) }
  loop("enum.generic") { Either<Int8, AnyObject>.right($0) }
  loop("enum.genericOfPacked") { Either<Packed?, String>.left(.second($0)) }
  loop("enum.indirect") { Tree<AnyObject>.branch(.leaf(Widget()), .leaf($0)) }
  loop("enum.result") { Result<Int, Failure>.failure(.because(widget(holding: $0))) }
  loop("enum.optionals") { Packed???.some(.some(.some(.second($0)))) }
  loop("enum.innerNil") { WithEnum<Packed??>(object: $0, member: .some(nil)) }
  loop("enum.innerOuterNil") { WithEnum<Packed??>(object: $0, member: nil) }
  loop("enum.emptyBeside") { PackedAndObject(object: $0, packed: .otherEmpty) }
  loop("enum.weakBeside") { WeakListener(listener: nil, object: $0) }
  loop("enum.nilWeakBeside") { WithEnum<WeakListener?>(object: $0, member: nil) }
  loop("enum.nilTaggedBeside") { WithEnum<Either<Int, Int>?>(object: $0, member: nil) }
}
