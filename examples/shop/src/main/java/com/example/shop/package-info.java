/** A shop with a live dashboard, an audit trail, an outbox and a cache. */
@NullMarked
package com.example.shop;

import org.jspecify.annotations.NullMarked;
