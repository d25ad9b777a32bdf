private final class Generic<Value> {
  var action: (() -> Void)?

  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  func capture(_ value: Value) { action = { use((self, value)) } }

  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  func captureList(_ values: [Value]) { action = { use((values, self)) } }
}

extension Generic where Value: AnyObject {
  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  func captureObject(_ object: Value) { action = { use((object, self)) } }
}

private final class Lazy {
  lazy var action: () -> Void = { use(self) }
}

@inline(never) @_semantics("optimize.sil.specialize.generic.never")
private func capture<Value>(_ value: Value, in widget: Widget) { widget.action = { use(value) } }

@inline(never) @_semantics("optimize.sil.specialize.generic.never")
private func captureVariable<Value>(_ value: Value, in widget: Widget) {
  var variable: Value? = value
  widget.action = {
    use(variable)
    variable = nil
  }
}

@inline(never) @_semantics("optimize.sil.specialize.generic.never")
private func captureElement<Source: Collection>(of source: Source, in widget: Widget) {
  let element = source.first
  widget.action = { use(element) }
}

@inline(never) @_semantics("optimize.sil.specialize.generic.never")
private func capturePack<each Value>(in widget: Widget, _ values: repeat each Value) {
  widget.action = { repeat use(each values) }
}

func closures() {
  let number = CommandLine.arguments.count
  let text = CommandLine.arguments[0]
  shape("closure.object", Widget()) { widget in widget.action = { widget.count += 1 } }
  shape("closure.values", Widget()) { widget in widget.action = { use((number, text, widget)) } }
  shape("closure.method", Widget()) { $0.action = $0.tick }
  shape("closure.lazy", Lazy()) { use($0.action) }
  shape("closure.variable", Widget()) { widget in
    var variable: Widget? = widget
    widget.action = {
      use(variable)
      variable = nil
    }
  }
  shape("closure.localFunction", Widget()) { widget in
    func respond() { widget.count += number }
    widget.action = respond
  }
  shape("closure.nested", Widget()) { widget in
    let inner = widget.tick
    widget.action = { use((inner, number)) }
  }
  shape("closure.outerOfWeak", Widget()) { widget in
    widget.action = { use { [weak widget] in widget?.tick() } }
  }
  shape("closure.metatypes", Widget()) { widget in
    let types: (Any.Type, any Drawable.Type) = (type(of: text), type(of: widget))
    widget.action = { use((types, widget, Int.self)) }
  }
  shape("closure.generic", Widget()) { capture($0, in: $0) }
  shape("closure.genericLarge", Widget()) { capture((1, 2, 3, 4, SIMD4<Float>(), $0), in: $0) }
  shape("closure.genericVariable", Widget()) { captureVariable($0, in: $0) }
  shape("closure.associatedType", Widget()) { captureElement(of: [$0], in: $0) }
  shape("closure.genericClass", Generic<String>()) { $0.capture(text) }
  shape("closure.genericList", Generic<Int>()) { $0.captureList([number]) }
  shape("closure.classBound", Generic<Widget>()) { $0.captureObject(Widget()) }
  shape("closure.pack", Widget(), .probable) { capturePack(in: $0, 1, $0) }
  loop("closure.thunk") { object in
    { (value: Int) -> Int in value + Int(object === object ? 1 : 0) }
  }
  loop("closure.async") { object in { use(object) } as () async throws -> Void }
  loop("closure.typedThrows") { object in { use(object) } as () throws(Failure) -> Void }
  loop("closure.mainActor") { object in
    let widget = widget(holding: object)
    return { widget.tick() } as @MainActor @Sendable () -> Void
  }
  loop("closure.isolated") { object in
    let widget = widget(holding: object)
    return { widget.tick() } as @isolated(any) @Sendable () async -> Void
  }
}
