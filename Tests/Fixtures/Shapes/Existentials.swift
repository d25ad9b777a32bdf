private struct Small: Drawable, Sendable, CustomStringConvertible {
  var widget: Widget
  var description: String { "" }
}

private struct Large: Drawable {
  var numbers = (1, 2, 3, 4)
  var object: AnyObject
}

private protocol Source<Element>: AnyObject { associatedtype Element }

private final class Feed: Source {
  typealias Element = Int

  var sequence: (any Sequence<AnyObject>)?
  var source: (any Source<Int>)?
  var composed: (any Drawable & Sendable & CustomStringConvertible)?
  var subclass: (any Widget & Listener)?
  var error: (any Error & Sendable)?
}

func existentials() {
  loop("existential.any") { $0 as Any }
  loop("existential.boxed") { Large(object: $0) as any Drawable }
  loop("existential.object") { widget(holding: $0) as any Listener }
  loop("existential.error") { Failure.because(widget(holding: $0)) as any Error }
  loop("existential.hashable") { AnyHashable(widget(holding: $0)) }
  loop("existential.closure") { object in { use(object) } as Any }
  loop("existential.inAnother") { Any?.some([$0 as Any]) as Any }
  loop("existential.runtimeConstrained") { [$0] as any Collection<AnyObject> }
  shape("existential.constrained", Feed()) { $0.sequence = [$0 as AnyObject] }
  shape("existential.constrainedObject", Feed()) { $0.source = $0 }
  shape("existential.composed", Feed()) { $0.composed = Small(widget: widget(holding: $0)) }
  shape("existential.subclass", Feed()) { $0.subclass = widget(holding: $0) }
  shape("existential.sendableError", Feed()) { $0.error = Failure.because(widget(holding: $0)) }
}
