#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// Where mortal keeps what it can make again.
package enum CacheFolder {
  /// `nil` if the user has no such place.
  package static var path: String? {
    let environment = ProcessInfo.processInfo.environment
    let roots = [environment["XDG_CACHE_HOME"], environment["HOME"].map { $0 + "/.cache" }]
    return roots.compactMap(\.self).first { $0.hasPrefix("/") }.map { $0 + "/mortal" }
  }
}
