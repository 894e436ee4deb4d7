SwaggerUIBundle({ url: "/api/openapi.json", dom_id: "#reference", validatorUrl: null });
