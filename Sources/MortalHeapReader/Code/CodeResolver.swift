import MortalHeapGraph
import MortalImage
import MortalLinux
import MortalReport
import MortalRuntime
import MortalSystem

/// Finds the names and source lines of code, asking the symbolizer once for each image.
struct CodeResolver {
  let process: FrozenProcess
  let reflection: Reflection

  func describe(_ sites: Set<CodeSite>) -> CodeDescriptions {
    var descriptions: CodeDescriptions = [:]
    for image in process.images {
      let own = sites.filter { image.range.contains($0.function) }
      descriptions.merge(describe(own, in: image)) { _, later in later }
    }
    return descriptions
  }

  private func describe(_ sites: Set<CodeSite>, in image: LoadedImage) -> CodeDescriptions {
    let code = MachineCode(reflection: reflection, instructions: process.architecture.instructions)
    var closures = sites.filter { !$0.isResumePoint }.compactMap {
      ClosureCode($0, in: image, code: code)
    }
    let resumePoints = sites.filter(\.isResumePoint).map { ResumePoint($0, reflection: reflection) }
    let answers = image.isToolchain ? .init() : lookUp(&closures, and: resumePoints, in: image)
    let noLine = Self.reasonForMissingLine(in: image, given: answers)

    var descriptions = Dictionary(
      uniqueKeysWithValues: sites.map { ($0, Self.nameless(in: image)) })
    for closure in closures {
      let reader = ClosureReader(
        closure, answers: answers ?? .init(), code: code, isOptimised: !process.isUnoptimised)
      var description = reader.description
      if description.location == nil, !description.isToolchain, closure.name.kind != .thunk {
        description.notes.append(noLine.explanation)
      }
      if reader.rivals.count > 1 {
        description.notes.append(BuildGap.merged(closures: reader.rivals).explanation)
      }
      descriptions[closure.site] = description
    }
    for point in resumePoints {
      var description = CodeDescription(location: answers.flatMap(point.location))
      if description.location == nil { description.notes = [noLine.explanation] }
      descriptions[point.site] = description
    }
    return descriptions
  }

  /// What can be said about code that has no symbol.
  private static func nameless(in image: LoadedImage) -> CodeDescription {
    var description = CodeDescription(isToolchain: image.isToolchain)
    guard !image.isToolchain, !image.hasSymbols else { return description }
    let gap: BuildGap =
      image.isMissingFromDisk ? .file(image: image.name) : .symbols(image: image.name)
    description.notes = [gap.explanation]
    return description
  }

  private static func reasonForMissingLine(
    in image: LoadedImage, given answers: Symbolizer.Answers?
  ) -> BuildGap {
    guard let answers else { return .symbolizer }
    let hasOtherLines = answers.frames.values.joined().contains { $0.line > 0 }
    return hasOtherLines ? .optimisedAway(image: image.name) : .debugInfo(image: image.name)
  }

  /// Asks the symbolizer, having found where each closure is made. Returns `nil` if there is none.
  private func lookUp(
    _ closures: inout [ClosureCode], and resumePoints: [ResumePoint], in image: LoadedImage
  )
    -> Symbolizer.Answers?
  {
    let hasWrittenCode = closures.contains { $0.name.kind != .thunk } || !resumePoints.isEmpty
    guard image.hasDebugInfo, hasWrittenCode else { return .init() }
    guard let symbolizer = Symbolizer(for: process.images) else { return nil }
    if !process.isUnoptimised {
      let sites = closures.map(\.site)
      let creations = CreationSites(of: sites, in: image, of: process)
      for (index, site) in sites.enumerated() {
        let hasOwnContext = reflection.kind(ofMetadata: site.contextMetadata) == .context
        closures[index].creations = creations.addresses(of: site, hasOwnContext: hasOwnContext)
      }
    }
    let written = closures.filter { $0.name.kind != .thunk }
    let addresses = written.flatMap { $0.samples + $0.creations } + resumePoints.flatMap(\.samples)
    return symbolizer.look(
      in: image, code: addresses, functions: written.map(\.body.range.lowerBound))
  }
}

/// The code that a suspended task will run next.
private struct ResumePoint {
  /// The line of the `await` comes within this many samples.
  private static let mostSamples = 48

  let site: CodeSite
  let samples: [Address]

  init(_ site: CodeSite, reflection: Reflection) {
    self.site = site
    let end =
      reflection.symbols.symbol(containing: site.function)?.range.upperBound ?? site.function
    samples = Array(stride(from: site.function, to: end, by: 4).prefix(Self.mostSamples))
  }

  /// The first line of the user's own in it, which is that of the `await`.
  func location(in answers: Symbolizer.Answers) -> SourceLocation? {
    let frames = samples.lazy.flatMap { answers.frames[$0] ?? [] }
    return frames.first { $0.line > 0 && FunctionName(symbol: $0.symbol)?.isToolchain == false }?
      .location
  }
}
