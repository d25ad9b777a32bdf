import MortalProcess

/// The memory outside the heap, divided among the holders that it belongs to.
struct RootAreas {
  struct Area {
    var holder: Holder
    var ranges: [Range<Address>] = []
    var registers: [UInt] = []
  }

  private(set) var areas: [Area] = []

  /// - Parameter isPointer: Whether a word points at a block. Other variables need no name.
  init(of process: FrozenProcess, ranges: [Range<Address>], isPointer: (UInt) -> Bool) {
    var rest = ranges
    func take(_ range: Range<Address>?) -> [Range<Address>] {
      guard let range else { return [] }
      let taken = rest.filter { $0.overlaps(range) }.map { $0.clamped(to: range) }
      rest = rest.subtracting([range])
      return taken
    }
    for (number, thread, stack) in process.rootThreads {
      let isIdle =
        thread.awaitedAddress.flatMap(process.image(containing:))?.name
        == Frameworks.dispatchLibrary
      let holder = Holder(
        isIdle ? .idleThread : .stack, "the stack of thread \(number)",
        traits: thread.isBusy ? .isBusy : [])
      areas.append(Area(holder: holder, ranges: take(stack), registers: thread.registers))
    }
    for image in process.images {
      var own = take(image.range)
      if image.isSwift, !Toolchain.owns(library: image.name) {
        let variables = Self.variables(of: image) { range in
          stride(from: range.lowerBound.roundedUp(to: 8), to: range.upperBound, by: 8)
            .contains { process.memory.word(at: $0).map(isPointer) == true }
        }
        areas += variables
        own = own.subtracting(variables.flatMap(\.ranges).merged())
      }
      let isUnnamed = image.isSwift && !image.hasSymbols && !Toolchain.owns(library: image.name)
      areas.append(
        Area(
          holder: Holder(isUnnamed ? .global : .library, "a global in \(image.name)"), ranges: own))
    }
    areas.append(Area(holder: Holder(.library, "thread-local or mapped memory"), ranges: rest))
  }

  private static func variables(of image: LoadedImage, holdsPointer: (Range<Address>) -> Bool)
    -> [Area]
  {
    var end: Address = 0
    return image.variables.compactMap { symbol in
      guard symbol.range.lowerBound >= end, symbol.range.upperBound <= image.range.upperBound,
        holdsPointer(symbol.range),
        let text = Demangler.demangle(symbol.name),
        symbol.name.contains("vp") || symbol.name.contains("Tv")
      else { return nil }
      let name = FunctionName(demangled: text)
      guard let variable = name.enclosing else { return nil }
      end = symbol.range.upperBound
      let word = name.owner == nil ? "global" : "static"
      let holder = Holder(
        kind: Toolchain.modules.contains(name.module) ? .library : .global,
        title: "\(word) \(name.module).\(variable)", shortTitle: "\(word) \(variable)")
      return Area(holder: holder, ranges: [symbol.range])
    }
  }
}
