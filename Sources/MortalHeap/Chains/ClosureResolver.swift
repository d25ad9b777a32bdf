import MortalProcess
import MortalReport

/// Finds the names and source lines of closures, asking the symbolizer once for each image.
struct ClosureResolver {
  private(set) var gaps = Set<BuildGap>()

  private let process: FrozenProcess
  private let reflection: Reflection

  init(process: FrozenProcess, reflection: Reflection) {
    self.process = process
    self.reflection = reflection
  }

  mutating func describe(_ sites: Set<ClosureSite>) -> [ClosureSite: ClosureDescription] {
    var descriptions: [ClosureSite: ClosureDescription] = [:]
    for image in process.images {
      let own = sites.filter { image.range.contains($0.function) }
      let isToolchain = Toolchain.owns(library: image.name)
      for site in own { descriptions[site] = ClosureDescription(isToolchain: isToolchain) }

      var codes = own.compactMap { ClosureCode($0, in: image, reflection: reflection) }
      if codes.count < own.count, !isToolchain, !image.hasSymbols {
        gaps.insert(
          image.isMissingFromDisk ? .file(image: image.name) : .symbols(image: image.name))
      }
      let answers = isToolchain ? .init() : lookUp(&codes, in: image)
      for code in codes {
        let reader = ClosureReader(
          code: code, answers: answers, reflection: reflection, isOptimised: !process.isUnoptimised)
        let description = reader.description
        descriptions[code.site] = description
        if description.location == nil, !description.isToolchain, code.name.kind != .thunk,
          !gaps.contains(.symbolizer)
        {
          let hasLines = answers.frames.values.joined().contains { $0.line > 0 }
          gaps.insert(hasLines ? .optimisedAway(image: image.name) : .debugInfo(image: image.name))
        }
        if reader.rivals.count > 1 { gaps.insert(.merged(closures: reader.rivals)) }
      }
    }
    return descriptions
  }

  private mutating func lookUp(_ codes: inout [ClosureCode], in image: LoadedImage)
    -> Symbolizer.Answers
  {
    guard image.hasDebugInfo, codes.contains(where: { $0.name.kind != .thunk }) else {
      return .init()
    }
    guard let symbolizer = Symbolizer(for: process.images) else {
      gaps.insert(.symbolizer)
      return .init()
    }
    if !process.isUnoptimised {
      let creations = CreationSites(of: codes.map(\.site), in: image, memory: process.memory)
      for (index, site) in codes.map(\.site).enumerated() {
        let hasOwnContext = reflection.kind(ofMetadata: site.contextMetadata) == .context
        codes[index].creations = creations.addresses(of: site, hasOwnContext: hasOwnContext)
      }
    }
    let written = codes.filter { $0.name.kind != .thunk }
    return symbolizer.look(
      in: image, code: written.flatMap { $0.samples + $0.creations },
      functions: written.map(\.body.range.lowerBound))
  }
}
